SELECT
    (SELECT count(*) FROM doomed_fetches) AS fetches,
    (SELECT count(DISTINCT body_sha256) FROM doomed_fetches SEMI JOIN bodies USING (body_sha256)) AS bodies;
