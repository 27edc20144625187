SELECT DISTINCT sample FROM citation_claims;
