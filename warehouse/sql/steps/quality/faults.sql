SELECT
    count(*) FILTER (
        citation_id IS DISTINCT FROM sha256(concat_ws(chr(10), url, coalesce(quote, ''), day::VARCHAR))
    ) AS altered_citations,
    count(*) FILTER (judgements IS NULL) AS unjudged,
    count(*) FILTER (judgements > 1) AS judged_twice
FROM citations
LEFT JOIN (SELECT citation_id, count(*) AS judgements FROM judgements GROUP BY ALL) AS judged USING (citation_id);
