-- Adds the measure `needs_review`. Its kind is the judge, so that a night is held only against nights of that judge.
INSERT INTO night_counts
WITH judged AS MATERIALIZED (
    SELECT night, translate(judge, ': ', '--') AS kind, site, labels, support = 'needs_review' AS is_hit
    FROM distinct_claims JOIN night_samples USING (sample)
    WHERE support IS NOT NULL
)
SELECT night, 'needs_review', kind, 'all', '', site, count_if(is_hit), count(*), 0
FROM judged
GROUP BY night, kind, site
UNION ALL
SELECT night, 'needs_review', kind, 'label', pair.key || '=' || pair.value, site, count_if(is_hit), count(*), 0
FROM (SELECT *, unnest(map_entries(labels)) AS pair FROM judged)
GROUP BY night, kind, pair, site;
