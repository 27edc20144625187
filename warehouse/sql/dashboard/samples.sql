-- Every sample, newest first. An open one has no `tallied_at`; one that a rejudge restated has two versions or more.
WITH tallied AS (
    SELECT
        sample,
        max(tallied_at) AS tallied_at,
        min(tallied_at) < max(tallied_at) AND min(judge_version) < max(judge_version) AS restated,
        arg_max(judge_version, tallied_at) AS judge_version
    FROM all_tallies
    GROUP BY sample
)
SELECT sample, sample_sha256, run_day, archive_only, citations, tallied_at::DATE AS tallied_at, restated, judge_version
FROM samples LEFT JOIN tallied USING (sample)
ORDER BY sample DESC;
