WITH sites AS (
    SELECT
        count(*) FILTER (change = 'gains') AS gains,
        count(*) FILTER (change = 'losses') AS losses,
        count(*) FILTER (was_judged AND is_judged) AS judged,
        count(*) FILTER (change IS NULL AND outcome_before <> outcome_after) AS other_outcomes
    FROM pairs
    GROUP BY site
)
SELECT rate(gains, judged) AS gains, rate(losses, judged) AS losses, coalesce(sum(other_outcomes), 0)::BIGINT AS other_outcomes
FROM sites;
