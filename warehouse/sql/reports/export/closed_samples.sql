-- The live samples that have passed the quality gate.
SELECT sample
FROM samples
SEMI JOIN (SELECT DISTINCT sample FROM all_tallies) AS closed USING (sample)
WHERE NOT archive_only
ORDER BY sample;
