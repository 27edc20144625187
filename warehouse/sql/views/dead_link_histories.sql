-- Each URL that was dead at a citation's deciding fetch or its latest re-check, and whether it was ever a page.
-- `history` is `rotted`, `possibly_invented`, `unknown` (the archives would not say), or null until one is asked.
CREATE VIEW dead_link_histories WITH (defer_binding) AS
WITH live AS (
    SELECT citation_id, page_unreadable, fetched_at FROM deciding_fetches
    UNION ALL
    (
        SELECT DISTINCT ON (citation_id) citation_id, page_unreadable, fetched_at
        FROM all_judgements
        WHERE purpose = 'recheck'
        ORDER BY fetched_at DESC, judged_at DESC
    )
),
dead AS (
    SELECT url, site, arg_max(page_unreadable, fetched_at) AS outcome, max(cited_at) AS last_cited_at
    FROM live JOIN citations USING (citation_id)
    WHERE link_health(url, page_unreadable) = 'dead'
    GROUP BY url, site
),
sightings AS (
    SELECT url, origin, had_page, captured_at AS seen_at FROM archive_searches
    UNION ALL
    SELECT f.url, f.origin, true, f.fetched_at
    FROM all_judgements AS j JOIN fetches AS f USING (fetch_id)
    WHERE j.page_unreadable IS NULL AND j.purpose <> 'twin'
),
known AS (
    SELECT
        url,
        CASE
            WHEN bool_or(had_page) THEN 'rotted'
            WHEN bool_or(NOT had_page) THEN 'possibly_invented'
            ELSE 'unknown'
        END AS history,
        max(seen_at) AS seen_at,
        arg_max(origin, seen_at) AS seen_in
    FROM sightings SEMI JOIN dead USING (url)
    GROUP BY url
)
SELECT url, site, outcome, last_cited_at, history, seen_at, seen_in FROM dead LEFT JOIN known USING (url);
