CREATE OR REPLACE TEMP TABLE sides AS
SELECT (sample = $second)::INTEGER AS side, * FROM newest_of($on) WHERE sample IN ($first, $second);
