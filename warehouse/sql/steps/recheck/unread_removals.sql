-- The bodies before and after each removal, where their articles are yet to be compared.
SELECT DISTINCT before_sha256, after_sha256
FROM drift
ANTI JOIN article_changes USING (before_sha256, after_sha256)
WHERE history = 'removed';
