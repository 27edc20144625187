SELECT
    $sample AS sample, e.citation_id, s.day, e.kind, s.url, s.quote, s.cited_at, s.time_logged, s.host, s.site,
    d.alternatives, d.tied_by_guess, d.document_sha256, d.alternative_documents
FROM spool AS s
JOIN earliest_rows AS e USING (position)
LEFT JOIN spooled_details AS d USING (position);
