-- Each citation under its verdict, and each bare link under whether its page could be read.
INSERT INTO items BY NAME
SELECT
    sample, citation_id AS item_id, citation_id, day, site, language, artefact, labels,
    CASE WHEN kind <> 'link' THEN verdict WHEN page_unreadable IS NULL THEN 'good_link' ELSE 'broken_link' END AS list,
    nullif(kind, 'link') AS kind,
    if(kind = 'link', coalesce(page_unreadable, 'readable'), outcome) AS outcome,
    found_at IS NOT NULL AS found_elsewhere
FROM judgements LEFT JOIN labelled USING (citation_id);
