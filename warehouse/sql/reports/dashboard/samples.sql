-- Every live sample, newest first. An open one has no `tallied_on`.
WITH tallied AS (
    SELECT
        sample,
        max(tallied_at)::DATE AS tallied_on,
        min(judge_version) < max(judge_version) AND min(tallied_at) < max(tallied_at) AS restated,
        arg_max(judge_version, tallied_at) AS judge_version
    FROM (SELECT DISTINCT sample, tallied_at, judge_version FROM all_tallies)
    GROUP BY sample
)
SELECT sample, run_day, tallied_on, restated, judge_version
FROM samples LEFT JOIN tallied USING (sample)
WHERE NOT archive_only
ORDER BY sample DESC;
