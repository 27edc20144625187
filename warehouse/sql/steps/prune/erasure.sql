SELECT
    $now AS erased_at,
    $url::VARCHAR AS url,
    $host::VARCHAR AS host,
    list(DISTINCT fetches.url) AS urls,
    (SELECT max(sample) FROM samples) AS newest_sample,
    count(*) AS fetches,
    $bodies AS bodies
FROM fetches SEMI JOIN fetches_to_clear USING (fetch_id);
