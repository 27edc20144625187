SELECT
    coalesce(n.known_sample, $sample) AS sample,
    n.occurrence_id,
    coalesce(n.known_citation_id, n.row_key) AS citation_id,
    s.row_key, s.day, s.cited_at, s.time_logged, s.ref, s.labels, s.source, s.line
FROM spool AS s
JOIN new_rows AS n USING (position);
