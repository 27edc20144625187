-- The fetches of a URL or a site, and of all that its redirects led to, whichever way they came there. So are those of
-- the same site with the same body, which are the page under another address. A page and its further fetches go
-- together, since its text and its evidence repeat theirs.
CREATE TEMP TABLE fetches_to_clear AS
WITH hops AS (
    SELECT fetch_id, unnest(chain) AS hop, generate_subscripts(chain, 1) AS position
    FROM (SELECT fetch_id, list_prepend(url, redirects) AS chain FROM known_fetches)
),
first_named AS (
    SELECT fetch_id, min(position) AS named_at FROM hops WHERE is_named(hop, $url, $host) GROUP BY fetch_id
),
reached AS (
    SELECT split_part(hop, '#', 1) AS page FROM hops JOIN first_named USING (fetch_id) WHERE position >= named_at
),
named AS (
    FROM known_fetches WHERE fetch_id IN (SELECT fetch_id FROM hops WHERE split_part(hop, '#', 1) IN (FROM reached))
),
copies AS (
    FROM named UNION FROM known_fetches SEMI JOIN named USING (site, body_sha256)
),
cleared AS (
    FROM known_fetches WHERE coalesce(further_to, fetch_id) IN (SELECT coalesce(further_to, fetch_id) FROM copies)
),
still_needed AS (
    SELECT body_sha256 FROM known_fetches ANTI JOIN cleared USING (fetch_id) ANTI JOIN erased_fetches USING (fetch_id)
)
SELECT fetch_id, url, if(body_sha256 IN (FROM still_needed), NULL, body_sha256) AS body_sha256 FROM cleared;
