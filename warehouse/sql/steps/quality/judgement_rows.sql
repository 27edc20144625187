-- The judgement rows that the gate validates. `page` is the body that must be in the archive: it is null if none is
-- needed or it has a tombstone, and empty for a quote that was compared with no body at all.
-- The view `tombstones` would read every body file, and this must work when one of those is damaged.
SELECT
    citation_id,
    citation_id IS DISTINCT FROM sha256(concat_ws(chr(10), url, coalesce(quote, ''), day::VARCHAR, document_sha256))
        AS is_altered,
    verdict || '/' || outcome AS class,
    coalesce(verdict IN ('on_page', 'not_on_page'), false) AS is_in_rate,
    is_in_rate AND page_unreadable IS NOT NULL AS is_unreadable_in_rate,
    CASE
        WHEN page_sha256 IS NULL THEN if(is_in_rate, '', NULL)
        WHEN page_sha256 IN (SELECT body_sha256 FROM all_tombstones) THEN NULL
        ELSE page_sha256
    END AS page
FROM judgements;
