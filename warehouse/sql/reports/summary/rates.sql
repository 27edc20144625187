-- The rates of each kind of citation. No unreadable page enters a not-on-page rate.
WITH sites AS (
    SELECT
        kind, site,
        sum(if(verdict = 'not_on_page', citations, 0)) AS failed,
        sum(if(verdict = 'not_on_page' AND NOT artefact, citations, 0)) AS failed_without_artefacts,
        sum(if(verdict IN ('on_page', 'not_on_page'), citations, 0)) AS judged,
        sum(if(verdict = 'unreadable', citations, 0)) AS unreadable
    FROM sample_counts
    WHERE kind <> 'link'
    GROUP BY kind, site
)
SELECT
    kind,
    rate(failed, judged) AS not_on_page,
    rate(failed_without_artefacts, judged) AS without_artefacts,
    rate(unreadable, judged + unreadable) AS unreadable,
    share(failed, judged + unreadable) AS at_least,
    share(failed + unreadable, judged + unreadable) AS at_most
FROM sites
GROUP BY kind
ORDER BY kind;
