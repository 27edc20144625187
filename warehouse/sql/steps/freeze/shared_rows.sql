-- The rows that another of tonight's sources had first, each with an id of its own, so that they count for both.
-- A row that was had by a source which is gone is no new row: that source has been renamed.
CREATE TEMP TABLE shared_rows AS
WITH held AS (
    SELECT
        position, occurrence_id, source_name,
        if(
            stored.occurrence_id IS NULL,
            first(source_name) OVER (PARTITION BY occurrence_id ORDER BY position),
            stored.labels['source']
        ) AS first_source
    FROM keyed_rows LEFT JOIN occurrences AS stored USING (occurrence_id)
    WHERE len($sources::TEXT[]) > 1
)
SELECT DISTINCT position, sha256(occurrence_id || source_name) AS own_id
FROM held
WHERE source_name <> first_source AND list_contains($sources::TEXT[], first_source);
