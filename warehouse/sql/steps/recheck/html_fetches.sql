-- One fetch of each of these bodies, if it is a web page of at most $most_bytes.
SELECT DISTINCT ON (body_sha256) fetches.*
FROM fetches
SEMI JOIN (FROM all_judgements WHERE page_format = 'html') AS html USING (fetch_id)
WHERE body_sha256 IN (SELECT unnest($hashes::VARCHAR[])) AND size_bytes <= $most_bytes;
