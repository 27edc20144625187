-- Every live sample, newest first. An open one has no `tallied_on`.
-- A sample is restated when it was judged again, or its numbers of unreadable citations or of quotes changed.
WITH versions AS (
    SELECT
        sample, tallied_at, judge_version,
        [sum(if(verdict = 'unreadable', citations, 0)), sum(if(kind = 'quote', citations, 0))] AS counts
    FROM all_tallies
    GROUP BY ALL
),
tallied AS (
    SELECT
        sample,
        max(tallied_at)::DATE AS tallied_on,
        epoch_us(max(tallied_at)) AS tallied_us,
        min(judge_version) < max(judge_version) AND min(tallied_at) < max(tallied_at) AS rejudged,
        min(tallied_at) < max(tallied_at) AND (rejudged OR min(counts) < max(counts)) AS restated,
        arg_max(judge_version, tallied_at) AS judge_version
    FROM versions
    GROUP BY sample
)
SELECT
    sample, sample_sha256, run_day, citations, tallied_on, tallied_us, restated, rejudged, judge_version,
    sample IN (FROM incomplete_samples) AS is_incomplete
FROM samples LEFT JOIN tallied USING (sample)
WHERE NOT archive_only
ORDER BY sample DESC;
