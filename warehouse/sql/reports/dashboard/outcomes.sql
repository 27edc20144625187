SELECT verdict, outcome, sum(citations)::BIGINT AS citations
FROM tallies
WHERE kind = $kind
GROUP BY verdict, outcome
ORDER BY citations DESC, outcome;
