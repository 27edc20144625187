SELECT
    change, citation_id, url, quote,
    verdict_before, outcome_before, rule_before, verdict_after, outcome_after, rule_after, note
FROM pairs JOIN citations USING (citation_id)
WHERE change IS NOT NULL
ORDER BY url, citation_id;
