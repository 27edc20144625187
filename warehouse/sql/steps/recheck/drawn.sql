SELECT
    count(DISTINCT url) FILTER (is_drawn) AS urls,
    list(DISTINCT sample) FILTER (is_drawn) AS samples,
    coalesce(bool_or(NOT is_drawn), false) AS more_is_due
FROM draw;
