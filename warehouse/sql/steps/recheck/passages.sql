-- The re-checked pages against which a supporting passage has yet to be held, each with those claims.
-- A page that could not be read says nothing, nor does one that was read with fewer of its parts than at first.
-- A reply of 304 has no text of its own, and leaves the finding as it was.
WITH supported AS (
    SELECT sample, citation_id, claim_id, support_passage, c.judged_at AS support_judged_at, j.further_fetches AS parts
    FROM claims AS c JOIN deciding_fetches AS j USING (sample, citation_id)
    WHERE support = 'likely_supported' AND support_passage IS NOT NULL
),
newest AS (
    SELECT supported.*, fetch_id, fetched_at, judge_version
    FROM supported
    JOIN all_judgements USING (sample, citation_id)
    SEMI JOIN pages USING (fetch_id, judge_version)
    WHERE purpose = 'recheck' AND page_unreadable IS NULL AND coalesce(further_fetches >= parts, true)
    QUALIFY row_number() OVER (PARTITION BY citation_id, claim_id ORDER BY fetched_at DESC, judged_at DESC) = 1
)
SELECT
    fetch_id, judge_version, min(sample) AS sample,
    list(struct_pack(sample, citation_id, claim_id, support_judged_at, fetch_id, fetched_at, support_passage)) AS claims
FROM newest
ANTI JOIN passage_rechecks USING (citation_id, claim_id, support_judged_at, fetch_id)
GROUP BY fetch_id, judge_version
ORDER BY min(fetched_at);
