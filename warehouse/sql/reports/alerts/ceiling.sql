-- The upper bound of one subject's share over some nights. Each quote on a page, or each link, counts once: as a hit,
-- if it ever was.
WITH quotes AS (
    SELECT site, bool_or(verdict = $measure AND citation_id NOT IN (SELECT citation_id FROM dead_citations)) AS is_hit
    FROM judgements
    SEMI JOIN (SELECT sample FROM night_samples WHERE list_contains($nights::DATE[], night)) AS chosen USING (sample)
    WHERE kind = $kind
        AND $measure IN ('not_on_page', 'unreadable')
        AND verdict IN ('on_page', 'not_on_page', $measure)
        AND CASE $scope
            WHEN 'all' THEN true
            WHEN 'site' THEN site = $name
            ELSE citation_id IN (SELECT citation_id FROM citation_labels WHERE label || '=' || value = $name)
        END
    GROUP BY site, url, quote
),
urls AS (
    SELECT site, bool_or(is_hit) AS is_hit
    FROM night_links
    WHERE $measure = 'dead_links'
        AND is_trial
        AND list_contains($nights::DATE[], night)
        AND CASE $scope
            WHEN 'all' THEN true
            WHEN 'site' THEN site = $name
            ELSE url IN (SELECT url FROM link_labels WHERE label || '=' || value = $name)
        END
    GROUP BY site, url
),
sites AS (
    SELECT count_if(is_hit)::BIGINT AS hits, count(*) AS trials FROM (FROM quotes UNION ALL FROM urls) AS tried GROUP BY site
    UNION ALL
    SELECT sum(hits)::BIGINT, sum(trials)::BIGINT
    FROM night_counts
    WHERE $measure = 'needs_review'
        AND (measure, kind, scope, subject) = ($measure, $kind, $scope, $name)
        AND list_contains($nights::DATE[], night)
    GROUP BY site
)
SELECT wilson(estimate.share, estimate.of / estimate.design_effect, $z::DOUBLE) AS ceiling
FROM (SELECT rate(hits, trials) AS estimate FROM sites) AS pooled;
