-- One fetch of each of these bodies: the first, since a later 304 need not repeat the content type.
SELECT DISTINCT ON (body_sha256) *
FROM fetches
WHERE body_sha256 IN (SELECT unnest($hashes::VARCHAR[]))
ORDER BY body_sha256, fetched_at;
