-- The bodies before and after the latest removals in the drawn samples, where their articles are yet to be compared.
WITH latest_removals AS (
    SELECT before_sha256, after_sha256
    FROM drift
    WHERE history = 'removed' AND sample IN (SELECT unnest($samples::BIGINT[]))
    ORDER BY first_missing_at DESC, url, citation_id
    LIMIT $limit
)

SELECT DISTINCT before_sha256, after_sha256
FROM latest_removals
ANTI JOIN article_changes USING (before_sha256, after_sha256);
