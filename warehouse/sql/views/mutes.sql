-- Each time for which an alert was muted. A later row of the same key cuts an earlier one short.
CREATE VIEW mutes WITH (defer_binding) AS
SELECT key, since, least(until, lead(since) OVER (PARTITION BY key ORDER BY since)) AS until
FROM all_mutes
QUALIFY all_mutes.until > since;
