SELECT from_days, to_days, rate(found, judged) AS on_page
FROM age_counts
WHERE kind = $kind
GROUP BY from_days, to_days
ORDER BY from_days;
