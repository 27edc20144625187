SELECT sample, sample_sha256, min(day) AS first_day, max(day) AS last_day
FROM samples JOIN citations USING (sample)
WHERE archive_only
GROUP BY ALL
ORDER BY sample;
