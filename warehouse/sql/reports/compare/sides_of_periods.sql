CREATE OR REPLACE TEMP TABLE sides AS
SELECT * FROM (VALUES (0), (1)) AS both_sides(side), newest_of($on)
WHERE if(side = 0, day BETWEEN $first[1] AND $first[2], day BETWEEN $second[1] AND $second[2]);
