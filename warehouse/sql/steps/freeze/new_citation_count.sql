SELECT count(*) AS citations FROM earliest_rows;
