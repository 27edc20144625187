-- The day of the newest judged claim in a published sample.
SELECT max(day) AS day
FROM citation_claims
SEMI JOIN (FROM all_supports WHERE support IS NOT NULL) AS judged USING (sample, citation_id, claim_id)
SEMI JOIN all_tallies USING (sample);
