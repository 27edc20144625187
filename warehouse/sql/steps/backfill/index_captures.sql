-- Of a crawler's tries within one second, the one that worked comes first.
SELECT url, captured_at, status, volume, start, skip
FROM records
WHERE page_key = $page_key
ORDER BY status, rowid DESC;
