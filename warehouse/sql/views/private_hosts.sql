-- The hosts of the user's own documents, and those that `fetch.private_hosts` named when they were fetched.
CREATE VIEW private_hosts WITH (defer_binding) AS
SELECT DISTINCT host, site
FROM citations
WHERE document_sha256 IS NOT NULL OR url IN (SELECT url FROM fetches WHERE private);
