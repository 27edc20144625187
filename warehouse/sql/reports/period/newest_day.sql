SELECT max(day) AS day FROM all_tallies;
