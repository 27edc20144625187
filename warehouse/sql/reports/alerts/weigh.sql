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
        greatest($baseline_from, baseline_from) AS baseline_from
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
        measure, scope, subject, site,
        sum(if(sample = $sample, hits, 0))::BIGINT AS night_k,
        sum(if(sample = $sample, trials, 0))::BIGINT AS night_n,
        sum(if(sample >= pool_from, hits, 0))::BIGINT AS pool_k,
        sum(if(sample >= pool_from, trials, 0))::BIGINT AS pool_n,
        sum(if(sample >= baseline_from AND sample < $sample, hits, 0))::BIGINT AS baseline_k,
        sum(if(sample >= baseline_from AND sample < $sample, trials, 0))::BIGINT AS baseline_n
    FROM subjects LEFT JOIN night_counts USING (measure, scope, subject)
    GROUP BY measure, scope, subject, site
),
weighed AS (
    SELECT
        measure, scope, subject,
        if(scope = 'all', $z_threshold, $z_label_threshold)::DOUBLE AS z_threshold,
        if(scope = 'all', $z_jump, $z_part_jump)::DOUBLE AS z_jump,
        any_value(estimate) FILTER (span = 'night') AS night,
        any_value(estimate) FILTER (span = 'pool') AS pool,
        any_value(estimate) FILTER (span = 'baseline') AS baseline
    FROM (
        SELECT measure, scope, subject, span, rate(k, n) AS estimate
        FROM sites UNPIVOT (
            (k, n) FOR span
            IN ((night_k, night_n) AS night, (pool_k, pool_n) AS pool, (baseline_k, baseline_n) AS baseline)
        )
        GROUP BY measure, scope, subject, span
    ) AS estimates
    GROUP BY measure, scope, subject
)
SELECT
    measure, scope, subject, night, pool, baseline,
    wilson(night.share, night.of / night.design_effect, -z_threshold) AS night_floor,
    wilson(pool.share, pool.of / pool.design_effect, -z_threshold) AS pool_floor,
    wilson(night.share, night.of / night.design_effect, -z_jump) AS jump_floor,
    wilson(baseline.share, baseline.of / baseline.design_effect, z_jump) AS baseline_ceiling,
    coalesce(recent_shares, []) AS recent_shares
FROM weighed LEFT JOIN nightly USING (measure, scope, subject)
ORDER BY measure, scope, subject;
