-- The live samples that have not yet passed the quality gate.
SELECT sample
FROM samples ANTI JOIN all_tallies USING (sample) ANTI JOIN incomplete_samples USING (sample)
WHERE NOT archive_only
ORDER BY sample;
