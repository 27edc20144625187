-- The samples whose citations gained a claim when this sample was frozen, or since.
SELECT DISTINCT sample FROM citation_claims WHERE frozen_at >= (SELECT frozen_at FROM samples WHERE sample = $sample);
