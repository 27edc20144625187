SELECT count(DISTINCT url) AS urls
FROM citations
ANTI JOIN (SELECT citation_id FROM all_judgements WHERE purpose = 'first') AS judged USING (citation_id);
