-- A sample's stale fetches, each with its citations, which may be of earlier samples.
WITH wanted AS (
    SELECT
        fetch_id,
        list(cited(c) ORDER BY citation_id) AS citations
    FROM stale JOIN citations AS c USING (citation_id)
    WHERE stale.sample = $sample AND NOT is_pruned
    GROUP BY fetch_id
)
SELECT *
FROM fetches JOIN wanted USING (fetch_id) LEFT JOIN further_fetches USING (sample, fetch_id)
WHERE sample = $sample
ORDER BY fetched_at, fetch_id;
