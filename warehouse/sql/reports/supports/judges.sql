-- The judges of claims, the one that was used last first.
SELECT support_judge AS name, support_judge || ':' || support_version AS judge
FROM all_supports
WHERE support IS NOT NULL
GROUP BY ALL
ORDER BY max(judged_at) DESC;
