-- The citations that have not been judged against a live page.
SELECT
    url,
    list(cited(citations) ORDER BY citation_id) AS citations
FROM citations
ANTI JOIN (SELECT citation_id FROM all_judgements WHERE purpose = 'recheck') AS judged USING (citation_id)
GROUP BY url
ORDER BY hash(url);
