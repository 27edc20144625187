SELECT
    (SELECT max(finished_at) FROM recheck_rounds) AS finished_at,
    count(DISTINCT (finished_at, url)) AS urls_on_day
FROM (SELECT finished_at, unnest(urls) AS url FROM recheck_rounds WHERE run_day = $day);
