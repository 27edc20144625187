-- The not-on-page rate of some samples together.
WITH sites AS (
    SELECT sum(if(verdict = 'not_on_page', citations, 0)) AS failed, sum(citations) AS judged
    FROM tallies
    WHERE kind = $kind AND verdict IN ('on_page', 'not_on_page') AND list_contains($samples::BIGINT[], sample)
    GROUP BY site
)
SELECT rate(failed, judged) AS not_on_page FROM sites;
