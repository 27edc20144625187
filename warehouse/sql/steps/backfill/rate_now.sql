-- The not-on-page rate by each citation's latest re-check.
WITH latest AS (
    SELECT citation_id, arg_max(verdict, (fetched_at, judged_at)) AS verdict
    FROM comparable_checks
    WHERE purpose = 'recheck'
    GROUP BY citation_id
),
sites AS (
    SELECT count_if(verdict = 'not_on_page') AS failed, count_if(verdict IN ('on_page', 'not_on_page')) AS judged
    FROM latest JOIN citations USING (citation_id)
    WHERE kind = $kind
    GROUP BY site
)
SELECT rate(failed, judged) AS not_on_page FROM sites;
