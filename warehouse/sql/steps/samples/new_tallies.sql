SELECT $now AS tallied_at, * FROM sample_counts ORDER BY ALL;
