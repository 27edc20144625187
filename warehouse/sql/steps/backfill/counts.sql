-- What the archives say of each archive-only sample, of the live citations, and of those that were unreadable live.
WITH members AS (
    SELECT if(s.archive_only, sample::TEXT, 'checked_live') AS part, citation_id, kind, site
    FROM citations JOIN samples AS s USING (sample)
    UNION ALL
    SELECT 'unreadable_live', citation_id, kind, site FROM judgements WHERE page_unreadable IS NOT NULL
),
answers AS (
    SELECT
        m.*, a.gap_days, a.verdict IS NOT NULL AS asked,
        CASE WHEN a.captured_at IS NOT NULL THEN a.verdict END AS verdict
    FROM members AS m LEFT JOIN archived_judgements AS a USING (citation_id)
),
totals AS (
    SELECT
        part,
        count(*) AS citations,
        count_if(NOT asked) AS not_asked,
        count_if(asked AND verdict IS NULL) AS no_capture,
        histogram(verdict) AS verdicts,
        if(bool_or(kind = 'snippet') AND NOT bool_or(kind = 'quote'), 'snippet', 'quote') AS kind,
        median(gap_days) AS median_gap_days
    FROM answers
    GROUP BY part
),
sites AS (
    SELECT
        part, kind, site,
        count(*) FILTER (verdict = 'not_on_page') AS failed,
        count(*) FILTER (verdict IN ('on_page', 'not_on_page')) AS judged
    FROM answers
    GROUP BY ALL
)
SELECT totals.*, rate(failed, judged) AS not_on_page_rate
FROM totals LEFT JOIN sites USING (part, kind)
GROUP BY ALL;
