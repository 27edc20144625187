-- The claims that can be drawn, in the seed's order, each with the judge's prediction that it is unsupported.
SELECT claim_id, 1 - support_score AS prediction, dense_rank() OVER (ORDER BY site) - 1 AS site, frozen_at
FROM distinct_claims
WHERE support IS NOT NULL
ORDER BY sha256($seed::VARCHAR || ' ' || claim_id);
