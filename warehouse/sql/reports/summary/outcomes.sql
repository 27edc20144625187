SELECT verdict, outcome, sum(citations)::BIGINT AS citations
FROM sample_counts
GROUP BY verdict, outcome
ORDER BY citations DESC, outcome;
