CREATE TEMP VIEW named_rows AS
SELECT position, row_key, cited_at, kind, coalesce(own_id, occurrence_id) AS occurrence_id
FROM keyed_rows LEFT JOIN shared_rows USING (position);

-- The log rows that the store has not seen, each with its citation. Only narrow keys are held here.
CREATE TEMP TABLE new_rows AS
WITH unseen AS (
    SELECT DISTINCT ON (occurrence_id) * FROM named_rows ANTI JOIN occurrences USING (occurrence_id) ORDER BY position
),
-- An older store may hold a row's day as occurrences of an earlier day's citation. They stay with that one.
known AS (
    SELECT row_key, any_value(citation_id) AS citation_id, any_value(sample) AS sample
    FROM (
        SELECT row_key, citation_id, sample FROM occurrences
        UNION ALL
        SELECT citation_id, citation_id, sample FROM citations  -- their occurrences may be lost
    ) AS held
    SEMI JOIN spool USING (row_key)
    GROUP BY row_key
)
SELECT unseen.*, known.citation_id AS known_citation_id, known.sample AS known_sample
FROM unseen LEFT JOIN known USING (row_key);

-- The earliest row of each new URL, quote and day becomes its citation. One that was both quote and snippet is a quote.
CREATE TEMP TABLE earliest_rows AS
SELECT DISTINCT ON (row_key) position, row_key AS citation_id, min(kind) OVER (PARTITION BY row_key) AS kind
FROM new_rows
WHERE known_citation_id IS NULL
ORDER BY cited_at, position;
