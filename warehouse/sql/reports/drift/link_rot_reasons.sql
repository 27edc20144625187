SELECT unreadable_now AS reason, count(*) AS citations
FROM pairs
WHERE unreadable_now IS NOT NULL
GROUP BY reason
ORDER BY citations DESC, reason;
