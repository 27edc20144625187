SELECT verdict, outcome, sum(citations)::BIGINT AS citations
FROM counts
GROUP BY verdict, outcome
ORDER BY citations DESC, outcome;
