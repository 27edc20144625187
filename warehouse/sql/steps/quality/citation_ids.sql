SELECT coalesce(citation_id, '') AS citation_id FROM citations ORDER BY citation_id;
