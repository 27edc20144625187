-- Each URL to fetch, with its citations. It has an earlier reply only where a 304 would settle them all: today's
-- judge has read the same readable body and no other for each, and the archive still holds it.
WITH urls AS (
    SELECT
        url,
        list(cited ORDER BY citation_id) AS citations,
        CASE
            WHEN min(page_sha256) = max(page_sha256)
                AND bool_and(page_unreadable IS NULL AND judge_version IS NOT DISTINCT FROM $judge_version)
                AND max(further_fetches) IS NOT DISTINCT FROM 0
                THEN arg_max(fetch_id, fetched_at)
        END AS fetch_id
    FROM latest
    GROUP BY url
),

earlier AS (
    SELECT fetch_id, fetched_at, headers, redirects, body_sha256, size_bytes
    FROM fetches
    SEMI JOIN urls USING (fetch_id)
)

SELECT url, citations, earlier.* EXCLUDE (fetch_id)
FROM urls
LEFT JOIN earlier USING (fetch_id)
ORDER BY hash(url);
