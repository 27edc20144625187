CREATE TEMP VIEW pairs AS
SELECT
    citation_id, a.site,
    a.verdict AS verdict_before, a.outcome AS outcome_before, a.rule AS rule_before,
    b.verdict AS verdict_after, b.outcome AS outcome_after, b.rule AS rule_after, b.note,
    a.verdict IN ('on_page', 'not_on_page') AS was_judged,
    b.verdict IN ('on_page', 'not_on_page') AS is_judged,
    CASE
        WHEN was_judged AND NOT is_judged THEN 'no_longer_judged'
        WHEN is_judged AND NOT was_judged THEN 'newly_judged'
        WHEN a.verdict = 'not_on_page' AND b.verdict = 'on_page' THEN 'gains'
        WHEN a.verdict = 'on_page' AND b.verdict = 'not_on_page' THEN 'losses'
    END AS change
FROM (FROM sides WHERE side = 0) AS a JOIN (FROM sides WHERE side = 1) AS b USING (citation_id);
