-- The fetches of a URL or a site, those that were redirected there, and all others that got the same body.
CREATE TEMP TABLE fetches_to_clear AS
WITH named AS (
    SELECT fetch_id, body_sha256
    FROM fetches
    WHERE list_bool_or(list_transform(list_prepend(url, redirects), lambda hop: is_named(hop, $url, $host)))
)
SELECT fetch_id, body_sha256 FROM fetches SEMI JOIN named USING (fetch_id)
UNION
SELECT fetch_id, body_sha256 FROM fetches SEMI JOIN named USING (body_sha256);
