-- The hosts that public forms do not name, and the sites that have no other host.
-- `$others` are those of signed URLs, and those that the settings name today.
WITH hosts AS (
    SELECT host FROM citations WHERE NOT regexp_matches(url, '^\s*https?:', 'i')
    UNION
    SELECT host FROM private_hosts
    UNION
    SELECT unnest($others::TEXT[])
)
SELECT 'host' AS role, host AS name FROM hosts WHERE host <> ''
UNION ALL
SELECT 'site', site FROM citations WHERE site <> '' GROUP BY site HAVING bool_and(host IN (FROM hosts))
ORDER BY role, name;
