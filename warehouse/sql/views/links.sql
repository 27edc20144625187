-- Each night's distinct URLs, of every kind of citation, with their `health`: `dead`, `alive` or `neither`.
-- Of a URL's deciding fetches in one night, the first that tells is taken.
CREATE VIEW links WITH (defer_binding) AS
WITH sent_to_another_scheme AS (
    SELECT DISTINCT url AS sent_url
    FROM fetches
    WHERE failure = 'bad_url' AND detail LIKE 'redirected to %only http and https are fetched%'
),
cited AS (
    SELECT
        run_day AS night, url, site, page_unreadable, fetched_at,
        if(page_unreadable = 'bad_url' AND sent_url IS NOT NULL, 'neither', link_health(url, page_unreadable)) AS health
    FROM deciding_fetches
    JOIN citations USING (sample, citation_id)
    JOIN samples USING (sample)
    LEFT JOIN sent_to_another_scheme ON sent_url = url
    WHERE document_sha256 IS NULL  -- nobody asked the URL of a logged document
)
SELECT
    night, url, min(site) AS site,
    unnest(arg_min({'health': health, 'outcome': page_unreadable}, (health = 'neither', fetched_at, health)))
FROM cited
GROUP BY night, url;
