FROM claim_draws ORDER BY drawn_at;
