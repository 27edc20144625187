-- A URL from each of a few sites that answered lately, the newest last.
SELECT url
FROM (
    SELECT arg_max(url, fetched_at) AS url, max(fetched_at) AS answered_at
    FROM fetches
    WHERE origin = 'live' AND status IS NOT NULL
    GROUP BY site
    ORDER BY answered_at DESC
    LIMIT 4
) AS recent
ORDER BY answered_at;
