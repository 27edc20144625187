-- The commonest outcomes of one verdict last night, on one site or on all.
SELECT outcome, sum(citations)::BIGINT AS citations
FROM sample_counts
WHERE sample = $sample AND kind = $kind AND verdict = $verdict AND ($site IS NULL OR site = $site)
GROUP BY outcome
ORDER BY citations DESC, outcome
LIMIT $most;
