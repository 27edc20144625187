-- Each citation and claim, with the newest support that was found on the citation's deciding fetch.
-- Every join names `sample`, so that a filter on it reaches each table.
CREATE VIEW claims WITH (defer_binding) AS
WITH newest AS (
    FROM all_supports
    QUALIFY row_number() OVER (PARTITION BY sample, citation_id, claim_id, fetch_id ORDER BY judged_at DESC) = 1
),
rechecked AS (
    SELECT sample, citation_id, claim_id, support_judged_at, arg_max(stale, fetched_at) AS stale
    FROM passage_rechecks
    GROUP BY ALL
)
SELECT
    c.url, k.claim, s.support, s.support_score, s.support_passage, s.support_note,
    CASE
        WHEN j.page_unreadable IS NOT NULL THEN 'unreadable'
        WHEN s.claim_id IS NULL THEN 'pending'
        ELSE s.support_reason
    END AS support_reason,
    s.support_judge, s.support_version, s.pages_cited, s.pages_read, j.page_unreadable, r.stale,
    k.claim_id, k.citation_id, k.sample, k.day, c.site, o.ref, o.labels, j.fetch_id, k.frozen_at, s.judged_at
FROM citation_claims AS k
JOIN citations AS c ON c.sample = k.sample AND c.citation_id = k.citation_id
LEFT JOIN occurrences AS o ON o.sample = k.sample AND o.occurrence_id = k.occurrence_id
LEFT JOIN deciding_fetches AS j ON j.sample = k.sample AND j.citation_id = k.citation_id
LEFT JOIN newest AS s
    ON s.sample = k.sample AND s.citation_id = k.citation_id AND s.claim_id = k.claim_id
    AND s.fetch_id = if(j.page_unreadable IS NULL, j.fetch_id, NULL)
LEFT JOIN rechecked AS r
    ON r.sample = k.sample AND r.citation_id = k.citation_id AND r.claim_id = k.claim_id
    AND r.support_judged_at = s.judged_at;
