SELECT * FROM judgements ORDER BY url, citation_id;
