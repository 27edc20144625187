-- The citations that are not on their page, and have not been looked for elsewhere; with $again, or not been found.
SELECT citation_id, quote, kind, fetch_id, citation_id NOT IN (SELECT citation_id FROM twin_searches) AS is_new
FROM judgements
WHERE verdict = 'not_on_page' AND found_at IS NULL AND (is_new OR $again)
ORDER BY citation_id;
