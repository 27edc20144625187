-- The URLs of some rows of `judgements` that are known to be dead or alive.
SELECT url, min(site) AS site, bool_or(link_health(url, page_unreadable) = 'dead') AS is_dead
FROM link_rows
WHERE link_health(url, page_unreadable) <> 'neither'
GROUP BY url;
