SELECT sample, max(tallied_at) AS tallied_at FROM all_tallies GROUP BY sample;
