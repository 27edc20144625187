-- The commonest outcomes of one verdict on the night, on one site or on all.
SELECT outcome, sum(citations)::BIGINT AS citations
FROM sample_counts
WHERE kind = $kind AND verdict = $verdict AND ($site IS NULL OR site = $site)
GROUP BY outcome
ORDER BY citations DESC, outcome
LIMIT $most;
