SELECT count(*) AS claims FROM due_claims;
