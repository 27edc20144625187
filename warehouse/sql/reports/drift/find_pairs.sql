-- Each re-checked citation whose deciding fetch was readable: then, at its latest readable re-check, and now.
CREATE OR REPLACE TEMP TABLE pairs AS
WITH rechecked AS (
    SELECT
        sample,
        citation_id,
        arg_max(verdict, fetched_at) FILTER (page_unreadable IS NULL) AS later_verdict,
        arg_max(judge_version, fetched_at) FILTER (page_unreadable IS NULL) AS later_judge,
        arg_max_null(page_unreadable, fetched_at) FILTER (page_unreadable IS NULL OR is_gone(page_unreadable)) AS gone_as
    FROM comparable_checks AS checks
    -- A second try may decide after a re-check was made.
    ANTI JOIN (SELECT sample, citation_id, fetched_at AS decided_at FROM deciding_fetches) AS decided
        ON decided.sample = checks.sample AND decided.citation_id = checks.citation_id AND fetched_at < decided_at
    WHERE purpose = 'recheck'
    GROUP BY sample, citation_id
)

SELECT
    kind, url, site, sample, citation_id,
    verdict AS first_verdict, later_verdict, judge_version = later_judge AS same_judge, gone_as
FROM rechecked
JOIN judgements USING (sample, citation_id)
SEMI JOIN comparable_checks USING (sample, citation_id, fetch_id)
WHERE page_unreadable IS NULL;
