-- The first and the last day on which a claim was judged.
SELECT min(day) AS first_day, max(day) AS last_day FROM distinct_claims WHERE support IS NOT NULL;
