SELECT gone_as AS reason, count(*) AS citations
FROM pairs
WHERE gone_as IS NOT NULL
GROUP BY reason
ORDER BY citations DESC, reason;
