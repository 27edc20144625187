-- The upper bound of one subject's share over some nights. Each quote on a page counts once: as a hit, if it ever was.
WITH quotes AS (
    SELECT site, bool_or(verdict = $measure) AS is_hit
    FROM judgements
    SEMI JOIN (SELECT sample FROM night_samples WHERE list_contains($nights::DATE[], night)) AS chosen USING (sample)
    WHERE kind = $kind
        AND verdict IN ('on_page', 'not_on_page', $measure)
        AND CASE $scope
            WHEN 'all' THEN true
            WHEN 'site' THEN site = $name
            ELSE citation_id IN (SELECT citation_id FROM citation_labels WHERE label || '=' || value = $name)
        END
    GROUP BY site, url, quote
),
sites AS (
    SELECT count_if(is_hit)::BIGINT AS hits, count(*) AS trials FROM quotes GROUP BY site
)
SELECT wilson(estimate.share, estimate.of / estimate.design_effect, $z::DOUBLE) AS ceiling
FROM (SELECT rate(hits, trials) AS estimate FROM sites) AS pooled;
