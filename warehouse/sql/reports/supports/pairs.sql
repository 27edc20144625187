-- Each claim that both judges judged on the same fetches, with the newest answer of each.
WITH judged AS (
    SELECT
        support_judge || ':' || support_version AS judge, claim_id, judged_at,
        list_sort(list(DISTINCT fetch_id)) AS fetch_ids,
        any_value(support) AS support,
        any_value(support_score) AS score,
        first(
            struct_pack(claim, url, support_passage, support_note) ORDER BY support_passage IS NULL, url, citation_id
        ) AS evidence
    FROM all_supports
    JOIN citation_claims USING (sample, citation_id, claim_id)
    JOIN citations USING (sample, citation_id)
    WHERE support IS NOT NULL AND judge IN ($first, $second)
    GROUP BY ALL
),
newest AS (
    FROM judged QUALIFY judged_at = max(judged_at) OVER (PARTITION BY judge, claim_id)
)
SELECT
    a.support AS support_before, b.support AS support_after,
    claim_id, a.score AS score_before, b.score AS score_after, unnest(b.evidence)
FROM newest AS a JOIN newest AS b USING (claim_id, fetch_ids)
WHERE a.judge = $first AND b.judge = $second
ORDER BY abs(b.score - a.score) DESC, claim_id;
