-- The dead-link rate by site and by each label: of each, the $most values with the most dead links.
WITH parts AS (
    SELECT NULL AS label, site AS value, site, health FROM night_links WHERE site <> ''
    UNION ALL
    SELECT label, value, site, health FROM night_links JOIN link_labels USING (night, url)
),
sites AS (
    SELECT label, value, count_if(health = 'dead') AS dead, count(*) AS told
    FROM parts
    WHERE health <> 'neither'
    GROUP BY label, value, site
)
SELECT label, value, rate(dead, told) AS rate
FROM sites
GROUP BY label, value
HAVING label IS NOT NULL OR sum(dead) > 0
QUALIFY row_number() OVER (PARTITION BY label ORDER BY sum(dead) DESC, sum(told) DESC, value) <= $most
ORDER BY label, sum(dead) DESC, sum(told) DESC, value;
