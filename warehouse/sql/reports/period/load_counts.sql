-- Each figure's hits and trials by site: for all citations and for each label's value, in the period and before it.
-- A URL counts once in a period, with the last health that told.
CREATE TEMP TABLE period_counts AS
WITH cited AS (
    SELECT day >= $first AS is_now, sample, citation_id, url, site, kind, verdict FROM judgements
),
scoped AS (
    SELECT NULL::TEXT AS label, NULL::TEXT AS value, * FROM cited
    UNION ALL
    SELECT label, value, cited.* FROM cited JOIN citation_labels USING (sample, citation_id)
),
urls AS (
    SELECT is_now, label, value, min(scoped.site) AS site, arg_max(health, night) = 'dead' AS is_dead
    FROM scoped
    JOIN samples USING (sample)
    JOIN links ON links.night = run_day AND links.url = scoped.url
    WHERE health <> 'neither'
    GROUP BY is_now, label, value, scoped.url
),
trials AS (
    SELECT is_now, label, value, site, 'citations' AS figure, false AS is_hit FROM scoped
    UNION ALL
    SELECT is_now, label, value, site, kind, verdict = 'not_on_page'
    FROM scoped
    WHERE kind <> 'link' AND verdict IN ('on_page', 'not_on_page')
    UNION ALL
    SELECT is_now, label, value, site, 'unreadable_' || kind, verdict = 'unreadable'
    FROM scoped
    WHERE kind <> 'link' AND verdict <> 'refused'
    UNION ALL
    SELECT is_now, label, value, site, 'link', is_dead FROM urls
)
SELECT is_now, label, value, figure, site, count_if(is_hit) AS hits, count(*) AS trials FROM trials GROUP BY ALL;
