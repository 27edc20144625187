-- Each claim once, however many pages it cites. Only one whose pages were all read has a `support` here, and so enters
-- a figure: with a page unread a claim can pass and cannot fail, which would flatter both figures.
CREATE VIEW distinct_claims WITH (defer_binding) AS
SELECT
    claim_id,
    min(claim) AS claim,
    min(support) FILTER (pages_read = pages_cited) AS support,
    min(support_score) FILTER (pages_read = pages_cited) AS support_score,
    CASE
        WHEN bool_or(support IS NOT NULL AND pages_read = pages_cited) THEN NULL
        WHEN bool_or(support IS NOT NULL) THEN 'other_page_unreadable'
        ELSE coalesce(min(support_reason) FILTER (support_reason <> 'unreadable'), 'unreadable')
    END AS support_reason,
    arg_max(support_judge || ' ' || support_version, judged_at) AS judge,
    bool_or(stale) AS stale,
    min(sample) AS sample,
    min(day) AS day,
    arg_min(site, md5(claim_id || url)) AS site,
    arg_min(labels, citation_id) AS labels,
    min(frozen_at) AS frozen_at
FROM claims
WHERE fetch_id IS NOT NULL
GROUP BY claim_id;
