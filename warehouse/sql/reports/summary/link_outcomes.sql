-- Why links are dead, and why others are neither dead nor alive.
SELECT health, coalesce(outcome, 'not_on_the_web') AS outcome, count(*) AS links
FROM night_links
WHERE health <> 'alive'
GROUP BY ALL
ORDER BY links DESC, outcome;
