-- A capture that serves several samples is one page. A rendered page is nothing that a server sent.
SELECT DISTINCT ON (url, fetched_at, body_sha256) *
FROM fetches
ANTI JOIN tombstones USING (body_sha256)
ANTI JOIN erased_fetches USING (fetch_id)
WHERE body_sha256 IS NOT NULL AND failure IS NULL AND origin <> 'browser'
ORDER BY sample, fetched_at, fetch_id;
