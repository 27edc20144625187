-- Whether the model opened the page, where the log tells. A page counts as opened if any occurrence says so.
WITH told AS (
    SELECT citation_id, bool_or(value = 'true') AS opened FROM citation_labels WHERE label = 'opened' GROUP BY ALL
),
sites AS (
    SELECT
        site,
        count(*) AS told,
        count_if(NOT opened) AS unopened,
        count_if(kind = $kind AND opened AND verdict = 'not_on_page') AS opened_failed,
        count_if(kind = $kind AND opened AND verdict IN ('on_page', 'not_on_page')) AS opened_judged,
        count_if(kind = $kind AND NOT opened AND verdict = 'not_on_page') AS unopened_failed,
        count_if(kind = $kind AND NOT opened AND verdict IN ('on_page', 'not_on_page')) AS unopened_judged
    FROM judgements JOIN told USING (citation_id)
    GROUP BY site
)
SELECT
    rate(unopened, told) AS never_opened,
    rate(opened_failed, opened_judged) AS not_on_page_if_opened,
    rate(unopened_failed, unopened_judged) AS not_on_page_if_not_opened
FROM sites;
