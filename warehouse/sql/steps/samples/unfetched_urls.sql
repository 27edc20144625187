SELECT count(DISTINCT url) AS urls
FROM citations
ANTI JOIN deciding_fetches USING (citation_id);
