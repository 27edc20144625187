SELECT DISTINCT body_sha256, $now AS removed_at, $reason AS reason
FROM fetches_to_clear SEMI JOIN bodies USING (body_sha256);
