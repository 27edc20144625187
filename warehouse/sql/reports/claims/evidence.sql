SELECT
    claim_id, min(claim) AS claim, min(support_note) AS note,
    list({'url': url, 'passage': support_passage, 'fetch_id': fetch_id} ORDER BY url) AS pages
FROM (SELECT DISTINCT ON (claim_id, url) * FROM claims WHERE list_contains($ids::VARCHAR[], claim_id) ORDER BY citation_id)
GROUP BY claim_id
ORDER BY list_position($ids::VARCHAR[], claim_id);
