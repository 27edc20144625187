-- The URLs whose citations have had no lasting answer yet. Those that were never asked for come first.
-- `is_busy`: the server answered, but with no time at which to come back.
SELECT
    c.url,
    c.site,
    list(cited(c) ORDER BY sample, citation_id) AS citations,
    max(d.fetched_at) AS tried_at,
    max(retry_at) AS retry_at,
    bool_or(retry_at IS NULL AND (status >= 400 OR failure = 'robots_unreadable' OR failure LIKE 'http%')) AS is_busy
FROM (SELECT sample, citation_id, fetch_id, fetched_at FROM deciding_fetches WHERE passing_failure) AS d
JOIN citations AS c USING (sample, citation_id)
JOIN fetches USING (sample, fetch_id)
ANTI JOIN erased_citations USING (sample, citation_id)
GROUP BY c.url, c.site
ORDER BY bool_or(failure IS NOT DISTINCT FROM 'not_asked') DESC, hash(c.url);
