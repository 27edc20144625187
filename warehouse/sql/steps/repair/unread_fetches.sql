WITH wanted AS (
    SELECT fetch_id, list({'sample': sample, 'citation_id': citation_id, 'quote': quote, 'kind': kind}) AS citations
    FROM unread
    GROUP BY fetch_id
)
SELECT *
FROM fetches JOIN wanted USING (fetch_id) LEFT JOIN further_fetches USING (sample, fetch_id)
ORDER BY sample, fetched_at, fetch_id;
