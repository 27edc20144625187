SELECT DISTINCT body_sha256, $now AS removed_at, $reason AS reason
FROM doomed_fetches SEMI JOIN bodies USING (body_sha256);
