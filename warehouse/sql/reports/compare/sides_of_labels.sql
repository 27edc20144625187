-- A citation counts under each value that it had.
CREATE OR REPLACE TEMP TABLE sides AS
SELECT (value = $second)::INTEGER AS side, judged.*
FROM newest_of($on) AS judged JOIN citation_labels USING (citation_id)
WHERE label = $label AND value IN ($first, $second);
