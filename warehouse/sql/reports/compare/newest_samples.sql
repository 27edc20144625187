SELECT DISTINCT sample FROM all_tallies ORDER BY sample DESC LIMIT 2;
