-- Each measure's rate on each night. `measures` has a row for each list in a measure's base.
WITH sites AS (
    SELECT night, measure, kind, site, sum(if(list = measure, n, 0)) AS hits, sum(n) AS trials
    FROM counted JOIN measures USING (list)
    GROUP BY ALL
)
SELECT night, measure, kind, rate(hits, trials) AS rate FROM sites GROUP BY night, measure, kind ORDER BY ALL;
