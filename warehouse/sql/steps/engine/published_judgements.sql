-- The rows of `judged` less the live tries that were judged after their sample's counts last passed the quality gate.
SELECT judged.*
FROM judged
LEFT JOIN (SELECT sample, max(tallied_at) AS tallied_at FROM all_tallies GROUP BY sample) AS published USING (sample)
WHERE judged_at <= tallied_at OR purpose IN ('recheck', 'backfill', 'twin');
