SELECT sample, sample_sha256, min(day) AS first_day, max(day) AS last_day
FROM samples LEFT JOIN citations USING (sample)
GROUP BY ALL;
