SELECT citation_id FROM earliest_rows ORDER BY citation_id;
