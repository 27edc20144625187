-- The samples that a lost file may have had rows of, less those that are known to be incomplete.
SELECT sample, archive_only, list(DISTINCT table_name) AS lost_tables
FROM samples
ANTI JOIN incomplete_samples USING (sample)
JOIN losses ON sample BETWEEN first_sample AND last_sample AND path IS NOT NULL
GROUP BY ALL
ORDER BY sample;
