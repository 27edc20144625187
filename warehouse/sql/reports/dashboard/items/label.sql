-- Each citation's labels as `name=value`, or only those in $names. A page counts as opened if any occurrence says so.
CREATE OR REPLACE TEMP TABLE labelled AS
WITH pairs AS (
    SELECT citation_id, list(label || '=' || value) AS pairs
    FROM citation_labels
    WHERE coalesce(list_contains($names::VARCHAR[], label), true)
    GROUP BY citation_id
)
SELECT
    citation_id,
    list_sort([pair FOR pair IN pairs IF NOT (pair = 'opened=false' AND 'opened=true' IN pairs)]) AS labels
FROM pairs;
