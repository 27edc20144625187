-- The dead links that nothing shows to have been pages, with this archive's earlier answer, if it gave one.
SELECT d.url, d.last_cited_at, s.url IS NOT NULL AS answered, s.had_page
FROM dead_link_histories AS d
LEFT JOIN (
    SELECT DISTINCT ON (url) url, had_page FROM archive_searches WHERE origin = $origin ORDER BY asked_at DESC
) AS s USING (url)
WHERE history IS DISTINCT FROM 'rotted'
    AND d.url IN (SELECT url FROM citations ANTI JOIN erased_citations USING (citation_id))
ORDER BY hash(d.url);
