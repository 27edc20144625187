SELECT
    (SELECT count(*) FROM fetches_to_clear) AS fetches,
    (SELECT count(DISTINCT body_sha256) FROM fetches_to_clear SEMI JOIN bodies USING (body_sha256)) AS bodies;
