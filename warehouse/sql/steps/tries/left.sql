SELECT count(DISTINCT url) AS urls
FROM deciding_fetches JOIN citations USING (sample, citation_id) ANTI JOIN erased_citations USING (sample, citation_id)
WHERE passing_failure;
