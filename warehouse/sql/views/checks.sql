-- The newest judge on each fetch or capture of a citation's own page. It is built like `deciding_fetches`.
CREATE VIEW checks WITH (defer_binding) AS
WITH repeated AS (
    SELECT sample, hash(citation_id, fetch_id) AS key FROM all_judgements GROUP BY ALL HAVING count(*) > 1
),
judged_again AS (
    SELECT j.sample, citation_id, fetch_id, max(judged_at) AS newest_at
    FROM all_judgements AS j
    JOIN repeated ON repeated.sample = j.sample AND key = hash(citation_id, fetch_id)
    GROUP BY ALL
)
SELECT all_judgements.*
FROM all_judgements LEFT JOIN judged_again USING (sample, citation_id, fetch_id)
WHERE purpose <> 'twin' AND judged_at = coalesce(newest_at, judged_at);
