-- The messages of the runs from $first to $last, and the alerts that were still open at the end.
SELECT day, key, state, title, state = 'raised' AND alert = max(alert) OVER (PARTITION BY key) AS is_open
FROM alerts
WHERE day <= $last
QUALIFY is_open OR (day >= $first AND part_of IS NULL)
ORDER BY alert;
