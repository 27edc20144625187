SELECT DISTINCT body_sha256, $now AS removed_at, 'lost' AS reason
FROM known_fetches ANTI JOIN bodies USING (body_sha256) ANTI JOIN all_tombstones USING (body_sha256)
WHERE body_sha256 IS NOT NULL;
