SELECT $now AS tallied_at, * FROM counts ORDER BY ALL;
