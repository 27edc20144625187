SELECT count(*) - count(DISTINCT citation_id) AS citations FROM sides;
