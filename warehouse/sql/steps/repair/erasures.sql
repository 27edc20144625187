-- Stands in for lost records of erasures, so that the pages stay away. An erased fetch has a status and no headers.
SELECT
    now() AS erased_at, url, NULL AS host, [url] AS urls,
    (SELECT max(sample) FROM samples) AS newest_sample,
    count(*) AS fetches, NULL AS bodies, list(fetch_id) AS fetch_ids
FROM fetches ANTI JOIN erased_fetches USING (fetch_id)
WHERE status IS NOT NULL AND headers = []
GROUP BY url;
