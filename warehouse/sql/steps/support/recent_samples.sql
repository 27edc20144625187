-- The samples with a citation of any claim that was stored within $days of the check's last work, or after it.
WITH recent AS (
    SELECT coalesce(max(judged_at), to_timestamp(0)) - to_days($days) AS since FROM all_supports
)
SELECT list(DISTINCT sample) AS samples, any_value(since) AS since
FROM citation_claims, recent
WHERE claim_id IN (SELECT claim_id FROM citation_claims, recent WHERE frozen_at >= since);
