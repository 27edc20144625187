-- The closed samples in which a page was read after their counts were published.
SELECT DISTINCT sample
FROM deciding_fetches
JOIN (SELECT sample, max(tallied_at) AS tallied_at FROM all_tallies GROUP BY sample) AS published USING (sample)
WHERE judged_at > tallied_at AND page_unreadable IS NULL
ORDER BY sample;
