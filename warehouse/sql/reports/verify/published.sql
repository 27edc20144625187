SELECT max(tallied_at) AS tallied_at FROM all_tallies;
