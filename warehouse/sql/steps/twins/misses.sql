-- The citations that are not on their page, and have not been looked for elsewhere.
SELECT citation_id, quote, fetch_id
FROM judgements
ANTI JOIN twin_searches USING (citation_id)
WHERE verdict = 'not_on_page'
ORDER BY citation_id;
