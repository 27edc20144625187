-- The headline of the published counts: that of quotes, or of snippets when there are no quotes.
WITH sites AS (
    SELECT
        sum(if(verdict = 'not_on_page', citations, 0)) AS failed,
        sum(if(verdict IN ('on_page', 'not_on_page'), citations, 0)) AS judged
    FROM tallies
    WHERE kind = (SELECT min(kind) FROM tallies WHERE kind <> 'link')
    GROUP BY site
)
SELECT rate(failed, judged) AS rate FROM sites;
