-- What must hold of one sample's counts, in views that hold the judgements as they stood when those were published.
WITH published AS (
    SELECT day, kind, site, verdict, outcome, artefact, sum(citations) AS citations FROM tallies GROUP BY ALL
),
judged AS (
    SELECT day, kind, site, verdict, outcome, artefact, count(*) AS citations
    FROM judgements
    WHERE EXISTS (FROM tallies)
    GROUP BY ALL
)
SELECT format('{} citations were frozen, and {} are stored.', citations, (SELECT count(*) FROM citations)) AS problem
FROM samples
WHERE citations <> (SELECT count(*) FROM citations)
UNION ALL
SELECT format('its published counts add up to {}, not {}.', (SELECT sum(citations)::BIGINT FROM published), citations)
FROM samples
WHERE citations <> (SELECT sum(citations) FROM published)
UNION ALL
SELECT 'its published counts differ from its judgements.'
WHERE EXISTS (FROM published EXCEPT FROM judged) OR EXISTS (FROM judged EXCEPT FROM published);
