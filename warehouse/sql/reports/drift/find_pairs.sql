-- Each re-checked citation whose page was readable at its first fetch: then, at its latest readable re-check, and now.
CREATE OR REPLACE TEMP TABLE pairs AS
WITH rechecked AS (
    SELECT
        sample,
        citation_id,
        any_value(verdict) FILTER (purpose = 'first') AS first_verdict,
        arg_max(verdict, fetched_at) FILTER (purpose = 'recheck' AND page_unreadable IS NULL) AS later_verdict,
        any_value(judge_version) FILTER (purpose = 'first')
        = arg_max(judge_version, fetched_at) FILTER (purpose = 'recheck' AND page_unreadable IS NULL) AS same_judge,
        arg_max_null(page_unreadable, fetched_at) FILTER (purpose = 'recheck') AS unreadable_now
    FROM checks
    WHERE sample IN (SELECT sample FROM all_judgements WHERE purpose = 'recheck')
    GROUP BY sample, citation_id
    HAVING bool_or(purpose = 'recheck') AND bool_or(purpose = 'first' AND page_unreadable IS NULL)
)

SELECT kind, url, site, rechecked.* FROM rechecked JOIN citations USING (sample, citation_id);
