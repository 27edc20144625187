SELECT
    sample,
    $day::DATE AS run_day,
    $now::TIMESTAMPTZ AS finished_at,
    age_days,
    list(url ORDER BY url) FILTER (is_done) AS urls,
    count(*) FILTER (NOT is_done) AS urls_left
FROM (SELECT *, is_drawn AND url NOT IN (SELECT unnest($unfetched::VARCHAR[])) AS is_done FROM draw)
GROUP BY sample, age_days
HAVING bool_or(is_done)
ORDER BY sample;
