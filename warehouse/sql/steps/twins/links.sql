SELECT DISTINCT fetch_id, url, redirects, twin_links
FROM pages
JOIN fetches USING (fetch_id)
SEMI JOIN deciding_fetches USING (fetch_id)
WHERE len(twin_links) > 0;
