-- A capture that serves several samples is one page. No server sent a rendered page, or the user's own document.
SELECT DISTINCT ON (url, fetched_at, body_sha256) *
FROM fetches
ANTI JOIN tombstones USING (body_sha256)
ANTI JOIN erased_fetches USING (fetch_id)
WHERE body_sha256 IS NOT NULL AND failure IS NULL AND origin NOT IN ('browser', 'log', 'folder')
ORDER BY sample, fetched_at, fetch_id;
