SELECT
    coalesce(n.known_sample, $sample) AS sample,
    n.occurrence_id,
    coalesce(n.known_citation_id, e.citation_id) AS citation_id,
    s.row_key, s.day, s.cited_at, s.time_logged, s.ref, s.labels, s.source, s.line
FROM spool AS s
JOIN new_rows AS n USING (position)
LEFT JOIN earliest_rows AS e ON e.pair_key = n.pair_key;
