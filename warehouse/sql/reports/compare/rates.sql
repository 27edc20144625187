WITH sites AS (
    SELECT
        side,
        count(*) AS citations,
        count_if(verdict = 'not_on_page') AS failed,
        count_if(verdict IN ('on_page', 'not_on_page')) AS judged,
        count_if(verdict = 'unreadable') AS unreadable,
        list(DISTINCT judge_version) AS judge_versions
    FROM sides
    GROUP BY side, site
)
SELECT
    side,
    sum(citations)::BIGINT AS citations,
    rate(failed, judged) AS not_on_page_rate,
    rate(unreadable, judged + unreadable) AS unreadable_share,
    list_sort(list_distinct(flatten(list(judge_versions)))) AS judge_versions
FROM sites
GROUP BY side
ORDER BY side;
