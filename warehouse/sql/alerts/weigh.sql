-- The evidence on each subject of `night_counts`: last night, the pool that ends with it, and the baseline before it.
-- $histories (JSON) names the subjects that have had alerts, with any later start that these give to a window.
WITH histories AS (
    SELECT unnest(
        from_json(
            $histories,
            '[{"measure": "TEXT", "scope": "TEXT", "subject": "TEXT", "pool_from": "INT", "baseline_from": "INT"}]'
        ),
        recursive := true
    )
),
subjects AS (
    SELECT
        measure, scope, subject,
        greatest($pool_from, pool_from) AS pool_from,
        greatest($baseline_from, baseline_from) AS baseline_from,
        if(scope = 'all', $z_jump, $z_part_jump)::DOUBLE AS z_jump
    FROM (
        SELECT DISTINCT measure, scope, subject
        FROM night_counts
        WHERE sample = $sample AND (scope <> 'site' OR hits >= $min_site_failures)
    ) AS cited
    FULL JOIN histories USING (measure, scope, subject)
),
nightly AS (
    SELECT measure, scope, subject, list(share ORDER BY sample DESC) AS recent_shares
    FROM (
        SELECT measure, scope, subject, sample, share(hits, trials) AS share
        FROM night_counts SEMI JOIN histories USING (measure, scope, subject)
        GROUP BY measure, scope, subject, sample
    ) AS shares
    GROUP BY ALL
),
-- A site is one cluster however many nights it is cited on.
sites AS (
    SELECT
        measure, scope, subject, z_jump, site,
        sum(if(sample = $sample, hits, 0)) AS night_k,
        sum(if(sample = $sample, trials, 0)) AS night_n,
        sum(if(sample >= pool_from, hits, 0)) AS pool_k,
        sum(if(sample >= pool_from, trials, 0)) AS pool_n,
        sum(if(sample >= baseline_from AND sample < $sample, hits, 0)) AS baseline_k,
        sum(if(sample >= baseline_from AND sample < $sample, trials, 0)) AS baseline_n
    FROM subjects LEFT JOIN night_counts USING (measure, scope, subject)
    GROUP BY measure, scope, subject, z_jump, site
),
weighed AS (
    SELECT
        measure, scope, subject,
        rate(night_k, night_n) AS night,
        rate(pool_k, pool_n) AS pool,
        rate(baseline_k, baseline_n) AS baseline,
        z_jump
    FROM sites
    GROUP BY measure, scope, subject, z_jump
)
SELECT
    measure, scope, subject, night, pool, baseline,
    wilson(night.share, night.of / night.design_effect, -$z_threshold::DOUBLE) AS night_floor,
    wilson(pool.share, pool.of / pool.design_effect, -$z_threshold::DOUBLE) AS pool_floor,
    wilson(night.share, night.of / night.design_effect, -z_jump) AS jump_floor,
    wilson(baseline.share, baseline.of / baseline.design_effect, z_jump) AS baseline_ceiling,
    coalesce(recent_shares, []) AS recent_shares
FROM weighed LEFT JOIN nightly USING (measure, scope, subject)
ORDER BY measure, scope, subject;
