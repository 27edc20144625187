SELECT count(DISTINCT url) AS urls
FROM citations JOIN samples USING (sample)
WHERE run_day = $day AND NOT archive_only;
