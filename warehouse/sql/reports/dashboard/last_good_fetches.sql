-- For each citation in `gone`, the newest fetch or capture of its URL that could be read, by any citation.
WITH of_urls AS (
    SELECT fetch_id, url, origin FROM fetches SEMI JOIN gone USING (url) ANTI JOIN erased_fetches USING (fetch_id)
),
newest AS (
    SELECT DISTINCT ON (url) url, fetch_id, judge_version, origin, fetched_at, page_chars
    FROM all_judgements JOIN of_urls USING (fetch_id)
    WHERE page_unreadable IS NULL AND purpose <> 'twin'
    ORDER BY fetched_at DESC, judged_at DESC, fetch_id
),
kept AS (
    SELECT fetch_id, judge_version, max(sample) AS sample FROM pages SEMI JOIN newest USING (fetch_id) GROUP BY ALL
)
SELECT
    list(citation_id ORDER BY citation_id) AS citations,
    fetch_id, judge_version, origin, strftime(fetched_at::TIMESTAMP, '%Y-%m-%d %H:%M') AS "at", page_chars,
    sample  -- null if the page's text is no longer kept
FROM newest JOIN gone USING (url) LEFT JOIN kept USING (fetch_id, judge_version)
GROUP BY ALL
ORDER BY "at" DESC, fetch_id;
