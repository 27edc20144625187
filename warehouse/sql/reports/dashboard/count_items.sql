-- How many items of each night are alike. A sample that has lost judgements keeps its published counts, without labels.
CREATE OR REPLACE TEMP TABLE counted AS
WITH verdicts AS (
    FROM items WHERE list IN ('on_page', 'not_on_page', 'unreadable', 'refused')
),
published AS (
    SELECT sample, verdict AS list, kind, day, site, language, outcome, artefact, citations AS n
    FROM tallies WHERE kind <> 'link'
),
incomplete AS (
    SELECT sample
    FROM (SELECT sample, n FROM published UNION ALL SELECT sample, -1 FROM verdicts)
    GROUP BY sample
    HAVING sum(n) > 0
),
all_items AS (
    SELECT *, 1 AS n FROM items
    WHERE sample NOT IN (FROM incomplete) OR list NOT IN ('on_page', 'not_on_page', 'unreadable', 'refused')
    UNION ALL BY NAME
    FROM published SEMI JOIN incomplete USING (sample)
)
SELECT
    run_day AS night, list, kind, day::VARCHAR AS day, site, language, outcome, artefact, found_elsewhere,
    to_json(coalesce(labels, []))::VARCHAR AS labels, sum(n)::BIGINT AS n
FROM all_items JOIN (SELECT sample, run_day FROM samples) USING (sample)
GROUP BY ALL;
