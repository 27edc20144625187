-- Each re-checked citation whose deciding fetch was readable: then, at its latest readable re-check, and now.
CREATE OR REPLACE TEMP TABLE pairs AS
WITH rechecked AS (
    SELECT
        sample,
        citation_id,
        arg_max(verdict, fetched_at) FILTER (page_unreadable IS NULL) AS later_verdict,
        arg_max(judge_version, fetched_at) FILTER (page_unreadable IS NULL) AS later_judge,
        arg_max_null(page_unreadable, fetched_at) AS unreadable_now
    FROM checks
    WHERE purpose = 'recheck'
    GROUP BY sample, citation_id
)

SELECT
    kind, url, site, sample, citation_id,
    verdict AS first_verdict, later_verdict, judge_version = later_judge AS same_judge, unreadable_now
FROM rechecked
JOIN judgements USING (sample, citation_id)
WHERE page_unreadable IS NULL;
