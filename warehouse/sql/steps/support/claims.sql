-- What `--claims-out` writes: the claims of one sample's citations, and those that came with it for earlier citations.
SELECT * FROM claims
WHERE sample = $sample OR frozen_at >= (SELECT frozen_at FROM samples WHERE sample = $sample)
ORDER BY sample, url, claim, citation_id, claim_id;
