WITH wanted AS (
    SELECT fetch_id, list(cited(c)) AS citations
    FROM unread JOIN citations AS c USING (sample, citation_id)
    GROUP BY fetch_id
)
SELECT *
FROM fetches JOIN wanted USING (fetch_id) LEFT JOIN further_fetches USING (sample, fetch_id)
ORDER BY sample, fetched_at, fetch_id;
