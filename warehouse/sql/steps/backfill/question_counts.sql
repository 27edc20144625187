SELECT
    count(*) FILTER (is_asked) AS citations,
    count(DISTINCT url) FILTER (is_asked) AS urls,
    count(*) FILTER (NOT is_asked) AS answered_before
FROM questions;
