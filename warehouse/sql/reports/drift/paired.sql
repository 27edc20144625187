-- Losses and gains between two readable fetches, summed over units that may be taken as independent: sites, or pages
-- where there are fewer than $least_sites.
WITH judged AS (
    SELECT *, first_verdict = 'on_page' AS was_found, later_verdict = 'on_page' AS is_found
    FROM pairs
    WHERE kind = $kind AND first_verdict IN ('on_page', 'not_on_page') AND later_verdict IN ('on_page', 'not_on_page')
),

unit AS (
    SELECT if(count(DISTINCT site) >= $least_sites, 'site', 'page') AS clustered_by FROM judged WHERE same_judge
),

pages AS (
    SELECT
        site,
        url,
        count(*) AS n,
        count(*) FILTER (was_found) AS had,
        count(*) FILTER (was_found AND NOT is_found) AS losses,
        count(*) FILTER (is_found AND NOT was_found) AS gains
    FROM judged
    WHERE same_judge
    GROUP BY site, url
),

units AS (
    SELECT
        sum(n) AS n, sum(had) AS had, sum(losses) AS losses, sum(gains) AS gains,
        sum(losses - gains) AS net,
        sum(sum(losses - gains)) OVER () / sum(sum(n)) OVER () AS net_share
    FROM pages, unit
    GROUP BY if(clustered_by = 'site', site, url)
)

SELECT
    coalesce(sum(n), 0)::BIGINT AS pairs,
    rate(losses, had) AS lost,
    rate(gains, n - had) AS gained,
    (FROM unit) AS clustered_by,
    (SELECT count(*) FROM judged WHERE NOT same_judge) AS other_judge,
    greatest(sum(losses + gains), sum((net - net_share * n) ** 2) * count(*) / nullif(count(*) - 1, 0))::DOUBLE
        AS variance,
    coalesce(avg(abs(net)) FILTER (net <> 0), 0) AS step,
    (SELECT sum(had * had) / nullif(sum(had), 0) FROM pages) AS quotes_per_page
FROM units;
