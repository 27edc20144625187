-- What must hold of one sample's counts.
WITH published AS (
    SELECT day, kind, site, verdict, outcome, artefact, sum(citations) AS citations FROM tallies GROUP BY ALL
),
-- The judgements as they stood when the counts were published: a rejudge may be under way.
judged AS (
    SELECT day, kind, site, verdict, outcome, artefact, count(*) AS citations
    FROM (
        SELECT DISTINCT ON (citation_id) citation_id, verdict, outcome, artefact
        FROM all_judgements
        WHERE purpose = 'first' AND judged_at <= (SELECT max(tallied_at) FROM tallies)
        ORDER BY judged_at DESC
    ) AS newest
    JOIN citations USING (citation_id)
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
