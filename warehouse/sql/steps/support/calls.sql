-- How many claims the judge was asked about in the runs of a day.
SELECT count(DISTINCT (claim_id, judged_at)) AS calls
FROM all_supports
WHERE run_day = $day AND support_judge = $judge
    AND (support IS NOT NULL OR support_reason IN ('other_page_unreadable', 'judge_failed'));
