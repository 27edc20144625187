-- The fetches of each body that was last needed before the cut-off. A capture's time is the archive's, so it counts
-- from when it was first judged. Nothing expires that an open sample needs, or one of $damaged_samples.
CREATE TEMP TABLE fetches_to_clear AS
WITH captures AS (
    SELECT fetch_id, min(judged_at) AS taken_at FROM all_judgements WHERE purpose = 'backfill' GROUP BY fetch_id
),
open_samples AS (
    SELECT sample FROM samples ANTI JOIN all_tallies USING (sample) ANTI JOIN incomplete_samples USING (sample)
    WHERE NOT archive_only
    UNION
    SELECT unnest($damaged_samples::BIGINT[])
),
expired AS (
    SELECT body_sha256
    FROM known_fetches
    SEMI JOIN bodies USING (body_sha256)
    LEFT JOIN captures USING (fetch_id)
    LEFT JOIN open_samples USING (sample)
    GROUP BY body_sha256
    HAVING max(coalesce(taken_at, fetched_at)) < $cutoff AND count(open_samples.sample) = 0
)
SELECT fetch_id, body_sha256 FROM known_fetches SEMI JOIN expired USING (body_sha256);
