-- Each archive-only sample's state, and its figures if they were worked out in that state.
WITH states AS (
    SELECT sample, count(*) || ' ' || epoch_us(max(judged_at)) AS state FROM all_judgements GROUP BY sample
)
SELECT s.sample, states.state, any_value(figures) AS figures
FROM samples AS s
LEFT JOIN states ON states.sample = s.sample
LEFT JOIN archive_only_figures AS known ON known.sample = s.sample AND known.state = states.state
WHERE archive_only
GROUP BY ALL
ORDER BY s.sample;
