CREATE OR REPLACE TEMP TABLE sides AS
SELECT * FROM (SELECT 0 AS side, * FROM newest_of($first) UNION ALL SELECT 1, * FROM newest_of($second))
QUALIFY count(*) OVER (PARTITION BY citation_id) = 2;
