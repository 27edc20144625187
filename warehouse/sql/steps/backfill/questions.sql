-- The citations, with what is known of each and whether to ask the archive about it.
-- "No capture" answers only the same question again: the same archive, and the same greatest gap.
CREATE TEMP TABLE questions AS
WITH answers AS (
    SELECT
        j.citation_id,
        list(abs(epoch_us(f.fetched_at) - epoch_us(c.cited_at))) FILTER (f.status IS NOT NULL) AS gaps_us,
        min(abs(epoch_us(f.fetched_at) - epoch_us(c.cited_at)))
            FILTER (f.status IS NOT NULL AND (j.page_unreadable IS NULL OR is_gone(j.page_unreadable))) AS nearest_gap_us,
        bool_or(
            $any_origin OR f.origin = $origin AND (f.failure IS DISTINCT FROM 'no_capture' OR prefix(f.detail, $no_capture))
        ) AS answered
    FROM all_judgements AS j
    JOIN fetches AS f ON f.fetch_id = j.fetch_id
    JOIN citations AS c ON c.citation_id = j.citation_id
    WHERE j.purpose = 'backfill' AND f.purpose = 'backfill'
    GROUP BY j.citation_id
)
SELECT
    url, sample, citation_id, cited(citations) AS cited, cited_at, gaps_us, nearest_gap_us,
    coalesce(answers.answered, false) AS answered,
    $again OR answers.answered IS NOT true AS is_asked
FROM citations ANTI JOIN erased_citations USING (citation_id) LEFT JOIN answers USING (citation_id)
WHERE document_sha256 IS NULL;  -- a logged text is itself the page as it was cited
