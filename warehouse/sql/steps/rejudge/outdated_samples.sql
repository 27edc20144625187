-- The closed samples with a deciding fetch that was judged after their counts were published.
SELECT sample, run_day AS day
FROM samples
ANTI JOIN incomplete_samples USING (sample)
JOIN (SELECT sample, max(tallied_at) AS tallied_at FROM all_tallies GROUP BY sample) AS published USING (sample)
JOIN (SELECT sample, max(judged_at) AS judged_at FROM deciding_fetches GROUP BY sample) AS judged
    USING (sample)
WHERE judged_at > tallied_at
ORDER BY sample;
