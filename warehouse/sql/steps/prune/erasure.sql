SELECT
    $now AS erased_at,
    $url::VARCHAR AS url,
    $host::VARCHAR AS host,
    list(DISTINCT fetches_to_clear.url) AS urls,
    $newest_sample AS newest_sample,
    count(*) AS fetches,
    $bodies AS bodies,
    list(fetch_id) AS fetch_ids
FROM fetches_to_clear;
