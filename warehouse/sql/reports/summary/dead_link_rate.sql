SELECT rate(dead, told) AS dead_link_rate
FROM (
    SELECT count_if(health = 'dead') AS dead, count_if(health <> 'neither') AS told FROM night_links GROUP BY site
) AS sites;
