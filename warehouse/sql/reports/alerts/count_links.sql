-- Adds the measure `dead_links`, whose trials are distinct URLs. What is not on the public web is not even untried.
CREATE TEMP TABLE night_links AS
SELECT
    night, url, site, outcome,
    health = 'dead' AS is_hit,
    health <> 'neither' AS is_trial,
    health = 'neither' AND coalesce(outcome NOT IN ('bad_url', 'private_address'), false) AS is_untried
FROM links;

INSERT INTO night_counts
SELECT
    night, 'dead_links', 'link', scope, if(scope = 'site', site, ''), site,
    count_if(is_hit), count_if(is_trial), count_if(is_untried)
FROM night_links, (VALUES ('all'), ('site')) AS scopes (scope)
WHERE scope = 'all' OR site <> ''
GROUP BY night, scope, site;

-- Dead links have their own alerts, so they are no hits of `unreadable`.
CREATE TEMP TABLE dead_citations AS
SELECT night, citation_id, kind, site, outcome
FROM (FROM deciding_fetches WHERE verdict = 'unreadable' AND is_gone(page_unreadable)) AS gone
JOIN citations USING (sample, citation_id)
JOIN night_samples USING (sample)
SEMI JOIN (FROM night_links WHERE is_hit) AS dead USING (night, url);

UPDATE night_counts AS counted
SET hits = greatest(0, hits - dead.citations)
FROM (SELECT night, kind, site, count(*) AS citations FROM dead_citations GROUP BY ALL) AS dead
WHERE measure = 'unreadable' AND (counted.night, counted.kind, counted.site) = (dead.night, dead.kind, dead.site);
