SELECT
    count(*) FILTER (history = 'rotted') AS rotted,
    count(*) FILTER (history = 'possibly_invented') AS possibly_invented,
    count(*) FILTER (history = 'unknown' OR history IS NULL) AS unknown,
    coalesce(min(url, 10) FILTER (history = 'possibly_invented'), []) AS examples
FROM dead_link_histories;
