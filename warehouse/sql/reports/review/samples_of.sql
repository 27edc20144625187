SELECT coalesce(min(sample), 0) AS first, coalesce(max(sample), 0) AS last
FROM citations
SEMI JOIN (SELECT unnest($ids::VARCHAR[]) AS citation_id) AS asked USING (citation_id);
