SELECT kind, count(DISTINCT citation_id) AS citations FROM sides GROUP BY kind ORDER BY kind;
