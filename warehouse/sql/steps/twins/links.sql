SELECT DISTINCT fetch_id, url, redirects, twin_links
FROM pages
JOIN fetches USING (fetch_id)
WHERE purpose = 'first' AND len(twin_links) > 0;
