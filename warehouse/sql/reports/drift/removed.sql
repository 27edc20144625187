SELECT * EXCLUDE (kind, history)
FROM histories
WHERE history = 'removed'
ORDER BY first_missing_at DESC, url, citation_id
LIMIT $limit;
