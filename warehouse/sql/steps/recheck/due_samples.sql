-- The published live samples with a re-check due on $day. $everything is all of those, and the archive-only samples.
-- `place` counts the samples due at one age, newest first.
WITH fetched AS (
    SELECT sample, least(min(day + age_days::INTEGER), min(tallied_at)::DATE) AS fetch_day
    FROM all_tallies
    GROUP BY sample
),

aged AS (
    SELECT
        sample,
        -- A run that is named by a day before the fetch is replaying the past, and counts from the sample's own day.
        greatest(0, $day::DATE - if($day::DATE < fetch_day, run_day, greatest(run_day, fetch_day))) AS age_days,
        coalesce(list_max(list_filter($ages::BIGINT[], lambda age: age <= age_days)), 0) AS due_days
    FROM samples
    LEFT JOIN fetched USING (sample)
    WHERE if(archive_only, $everything, fetch_day IS NOT NULL)
),

finished AS (
    SELECT sample, max(age_days) AS finished_days FROM recheck_rounds WHERE urls_left = 0 GROUP BY sample
)

SELECT sample, age_days, due_days, row_number() OVER (PARTITION BY due_days ORDER BY sample DESC) AS place
FROM aged
LEFT JOIN finished USING (sample)
WHERE $everything OR due_days > coalesce(finished_days, 0)
ORDER BY sample;
