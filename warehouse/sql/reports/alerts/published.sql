SELECT DISTINCT sample FROM all_tallies;
