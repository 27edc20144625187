-- What became of the log rows of some samples of one night.
SELECT
    max(run_day) AS day,
    sum(citations)::BIGINT AS citations,
    sum(duplicates)::BIGINT AS duplicates,
    sum(rejected)::BIGINT AS rejected,
    coalesce(sum(ignored), 0)::BIGINT AS ignored
FROM samples;
