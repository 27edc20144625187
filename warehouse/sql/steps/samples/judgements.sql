FROM judgements LEFT JOIN citation_responses USING (sample, citation_id) ORDER BY url, citation_id;
