-- The citations that have not been judged against a live page.
SELECT
    url,
    list({'sample': sample, 'citation_id': citation_id, 'quote': quote, 'kind': kind} ORDER BY citation_id) AS citations
FROM citations
ANTI JOIN (SELECT citation_id FROM all_judgements WHERE purpose = 'recheck') AS judged USING (citation_id)
GROUP BY url
ORDER BY hash(url);
