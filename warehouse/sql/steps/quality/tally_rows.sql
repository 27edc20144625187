-- The tallies that the gate validates, with the shares that it holds against the recent nights.
SELECT
    verdict || '/' || outcome AS class,
    citations,
    site,
    sum(citations) OVER (PARTITION BY site) / sum(citations) OVER () AS site_share,
    if(verdict = 'on_page', citations, 0) / sum(citations) OVER () AS on_page,
    if(verdict = 'not_on_page', citations, 0) / sum(citations) OVER () AS not_on_page,
    if(verdict = 'unreadable', citations, 0) / sum(citations) OVER () AS unreadable,
    if(verdict = 'refused', citations, 0) / sum(citations) OVER () AS refused
FROM sample_counts
ORDER BY site_share DESC, site DESC, class, citations;
