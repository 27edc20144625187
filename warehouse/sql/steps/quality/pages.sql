-- The bodies that the judgements rest on. A quote that was compared with no body at all comes under NULL.
-- The view of removed bodies would read every body file, and this must work when one of those is damaged.
SELECT
    page_sha256,
    page_sha256 IN (SELECT body_sha256 FROM all_tombstones) AS is_removed,
    count(*) AS citations
FROM judgements
WHERE page_sha256 IS NOT NULL OR verdict IN ('on_page', 'not_on_page')
GROUP BY page_sha256;
