-- For each verdict, how many judgements were reviewed and how many were wrong. Those of another judge count apart.
WITH answers AS (
    SELECT verdict, judge_version = $judge_version AS is_current, arg_max(is_right, reviewed_at) AS is_right
    FROM reviews
    GROUP BY citation_id, judge_version, verdict
)
SELECT
    verdict,
    count_if(is_current)::BIGINT AS reviewed,
    count_if(is_current AND NOT is_right)::BIGINT AS wrong,
    count_if(NOT is_current)::BIGINT AS of_other_judges
FROM answers
GROUP BY verdict
ORDER BY list_position(['not_on_page', 'on_page', 'unreadable', 'refused'], verdict);
