-- What accounts for the change in the rate from the earlier of $samples to those of $night. A group's part of a rate is its
-- failures over all readable citations, so the changes of all sites add up to the whole, as do those of all outcomes.
WITH counted AS (
    SELECT
        list_contains($night::BIGINT[], sample) AS is_now, site, outcome,
        sum(if(verdict = 'not_on_page', citations, 0))::BIGINT AS failed,
        sum(citations)::BIGINT AS judged
    FROM tallies
    WHERE kind = $kind AND verdict IN ('on_page', 'not_on_page') AND list_contains($samples::BIGINT[], sample)
    GROUP BY ALL
),
whole AS (
    SELECT sum(judged) FILTER (is_now) AS judged_now, sum(judged) FILTER (NOT is_now) AS judged_before FROM counted
),
failures AS (
    SELECT 'site' AS dimension, site AS value, is_now, failed FROM counted WHERE failed > 0
    UNION ALL
    SELECT 'outcome', outcome, is_now, failed FROM counted WHERE failed > 0
    UNION ALL
    SELECT DISTINCT ON (citation_id, labels['model']) 'model', labels['model'], list_contains($night::BIGINT[], sample), 1
    FROM occurrences
    SEMI JOIN (SELECT citation_id FROM judgements WHERE kind = $kind AND verdict = 'not_on_page') USING (citation_id)
    WHERE labels['model'] IS NOT NULL AND list_contains($samples::BIGINT[], sample)
),
parts AS (
    SELECT
        dimension, value,
        sum(if(is_now, failed, 0))::BIGINT AS failed_now,
        sum(if(is_now, 0, failed)) / judged_before * judged_now AS failed_as_before,
        (failed_now - failed_as_before) / judged_now AS change
    FROM failures, whole
    GROUP BY dimension, value, judged_now, judged_before
)
SELECT *
FROM parts
WHERE abs(change) > 1e-9
QUALIFY row_number() OVER (PARTITION BY dimension ORDER BY abs(change) DESC, value) <= $most
ORDER BY dimension DESC, abs(change) DESC, value;
