-- Both shares for each day on which citations were made, over the $days days up to the newest.
WITH sites AS (
    SELECT
        day, site,
        sum(if(verdict = 'not_on_page', citations, 0))::BIGINT AS failed,
        sum(if(verdict IN ('on_page', 'not_on_page'), citations, 0))::BIGINT AS judged,
        sum(if(verdict = 'unreadable', citations, 0))::BIGINT AS unreadable
    FROM tallies
    SEMI JOIN (SELECT sample FROM samples WHERE NOT archive_only) AS live USING (sample)
    WHERE kind = $kind AND day <= greatest($run_day, current_date) + 1
    GROUP BY day, site
)
SELECT day, rate(failed, judged) AS not_on_page, rate(unreadable, judged + unreadable) AS unreadable
FROM sites
GROUP BY day
QUALIFY day > max(day) OVER () - $days::INTEGER
ORDER BY day;
