-- The $most claims with the least support, and as many stale ones, each with its pages.
WITH chosen AS (
    FROM listed_claims
    WHERE support IS NOT NULL OR stale
    QUALIFY row_number() OVER (PARTITION BY stale IS TRUE ORDER BY support_score, claim_id) <= $most
),
evidence AS (
    SELECT
        claim_id, min(support_note) AS note, min(ref) AS ref,
        list_sort(list(DISTINCT struct_pack(url, passage := support_passage, stale))) AS pages
    FROM claims SEMI JOIN chosen USING (claim_id)
    GROUP BY claim_id
)
SELECT claim, day, site, labels, support, support_score AS score, stale, judge, note, ref, pages
FROM chosen JOIN evidence USING (claim_id)
ORDER BY score, claim_id;
