-- The newest answer on each claim of each period.
SELECT DISTINCT ON (first_day, last_day, claim_id) * FROM claim_reviews ORDER BY reviewed_at DESC;
