-- The claims with a readable page that were not judged on the pages that they have now, or on which the judge failed.
-- With $again, also those that another judge had last, or that the budget did not reach.
-- With a $seed they come in random order; without, the claims of one page come together.
CREATE TEMP TABLE due_claims AS
WITH cited AS (
    SELECT
        k.claim_id, k.claim, k.frozen_at, k.sample, k.citation_id, j.judge_version,
        concat(c.url, c.document_sha256) AS page,  -- one URL may come with several logged documents
        if(j.page_unreadable IS NULL, j.fetch_id, NULL) AS fetch_id
    FROM citation_claims AS k
    JOIN citations AS c ON c.sample = k.sample AND c.citation_id = k.citation_id
    LEFT JOIN deciding_fetches AS j ON j.sample = k.sample AND j.citation_id = k.citation_id
),
sentences AS (
    SELECT
        claim_id,
        min(claim) AS claim,
        count(DISTINCT page) AS pages_cited,
        md5(string_agg(concat(citation_id, fetch_id || judge_version), ' ' ORDER BY citation_id)) AS pages_key,
        list(struct_pack(sample, citation_id, page, fetch_id, judge_version) ORDER BY page, citation_id)
            FILTER (fetch_id IS NOT NULL) AS readable
    FROM cited
    GROUP BY claim_id
    HAVING count(fetch_id) > 0 AND ($since::TIMESTAMPTZ IS NULL OR max(frozen_at) >= $since)
),
newest AS (
    FROM all_supports QUALIFY judged_at = max(judged_at) OVER (PARTITION BY claim_id)
),
latest AS (
    SELECT
        claim_id,
        any_value(pages_key) AS judged_key,
        bool_or(support IS NOT NULL) AS has_support,
        bool_or(support_reason = 'judge_failed') AS has_failed,
        bool_or(support_judge <> $judge OR support_version <> $version OR support_reason = 'over_budget') AS is_outdated
    FROM newest
    GROUP BY claim_id
)
SELECT sentences.*, has_support
FROM sentences LEFT JOIN latest USING (claim_id)
WHERE pages_key IS DISTINCT FROM judged_key OR has_failed OR ($again AND is_outdated)
ORDER BY md5($seed::VARCHAR || claim_id), readable[1].sample, readable[1].page, claim_id;
