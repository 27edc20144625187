-- The commonest outcomes among one measure's hits on $night, on one site or on all.
WITH hits AS (
    SELECT verdict AS measure, kind, site, outcome, citations AS count FROM sample_counts
    UNION ALL
    SELECT 'unreadable', kind, site, outcome, -1 FROM dead_citations WHERE night = $night
    UNION ALL
    SELECT 'dead_links', 'link', site, outcome, 1 FROM night_links WHERE night = $night AND is_hit
)
SELECT outcome, sum(count)::BIGINT AS count
FROM hits
WHERE kind = $kind AND measure = $measure AND ($site IS NULL OR site = $site)
GROUP BY outcome
HAVING sum(count) > 0
ORDER BY 2 DESC, outcome
LIMIT $most;
