-- The not-on-page rate by site, language and label. A citation counts under each label that it had, and a page counts
-- as opened if any occurrence says so.
WITH judged AS (
    SELECT citation_id, site, language, verdict FROM judgements WHERE kind = $kind AND verdict <> 'refused'
),
memberships AS (
    SELECT citation_id, 'site' AS dimension, false AS is_label, site AS value FROM judged
    UNION ALL
    SELECT citation_id, 'language', false, coalesce(language, '') FROM judged
    UNION ALL
    SELECT citation_id, label, true, value FROM citation_labels WHERE label <> 'opened'
    UNION ALL
    SELECT citation_id, 'opened', true, if(bool_or(value = 'true'), 'opened', 'never opened')
    FROM citation_labels WHERE label = 'opened' GROUP BY citation_id
),
sites AS (
    SELECT
        dimension, is_label, value, site,
        count_if(verdict = 'not_on_page') AS failed,
        count_if(verdict <> 'unreadable') AS readable
    FROM memberships JOIN judged USING (citation_id)
    GROUP BY ALL
),
rates AS (
    SELECT dimension, is_label, value, rate(failed, readable) AS not_on_page
    FROM sites
    GROUP BY dimension, is_label, value
    HAVING sum(readable) > 0
)
SELECT *, count(*) OVER of_dimension AS rows_in_all
FROM rates
WINDOW of_dimension AS (PARTITION BY dimension, is_label)
QUALIFY row_number() OVER (of_dimension ORDER BY not_on_page.count DESC, not_on_page.of DESC, value) <= $most
ORDER BY NOT is_label, dimension, not_on_page.count DESC, not_on_page.of DESC, value;
