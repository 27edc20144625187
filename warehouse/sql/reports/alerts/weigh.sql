-- The evidence on each subject of `night_counts`: on $night, in its span, in the pool that ends with it, and in the
-- baseline before it. The span reaches back until it has $least_judged trials.
-- $histories (JSON) names the subjects that have had alerts, with any later start that these give to a window.
WITH histories AS (
    SELECT unnest(
        from_json(
            $histories,
            '[{"measure": "TEXT", "kind": "TEXT", "scope": "TEXT", "subject": "TEXT",
               "pool_after": "DATE", "baseline_from": "DATE"}]'
        ),
        recursive := true
    )
),
subjects AS MATERIALIZED (
    SELECT
        measure, kind, scope, subject,
        pool_after IS NOT NULL AS has_history,
        greatest($pool_from::DATE, pool_after + 1) AS pool_from,
        greatest($baseline_from::DATE, baseline_from) AS baseline_from
    FROM (
        SELECT DISTINCT measure, kind, scope, subject
        FROM night_counts
        WHERE night = $night AND (scope <> 'site' OR hits >= $min_site_failures)
    ) AS cited
    FULL JOIN histories USING (measure, kind, scope, subject)
),
nightly AS (
    SELECT
        measure, kind, scope, subject, has_history, night,
        {'night': night, 'hits': sum(hits), 'trials': sum(trials), 'untried': sum(untried)} AS count,
        sum(sum(trials)) OVER (PARTITION BY measure, kind, scope, subject ORDER BY night DESC) - sum(trials)
            < $least_judged AS is_in_span
    FROM night_counts JOIN subjects USING (measure, kind, scope, subject)
    GROUP BY measure, kind, scope, subject, has_history, night
),
spans AS MATERIALIZED (
    SELECT
        measure, kind, scope, subject,
        min(night) FILTER (is_in_span) AS span_from,
        list(count ORDER BY night DESC) FILTER (is_in_span OR has_history) AS counts
    FROM nightly
    GROUP BY measure, kind, scope, subject
),
-- A site is one cluster however many nights it is cited on.
sites AS (
    SELECT
        measure, kind, scope, subject, site,
        sum(if(night = $night, hits, 0))::BIGINT AS night_k,
        sum(if(night = $night, trials, 0))::BIGINT AS night_n,
        sum(if(night >= span_from, hits, 0))::BIGINT AS span_k,
        sum(if(night >= span_from, trials, 0))::BIGINT AS span_n,
        sum(if(night >= pool_from, hits, 0))::BIGINT AS pool_k,
        sum(if(night >= pool_from, trials, 0))::BIGINT AS pool_n,
        sum(if(night >= baseline_from AND night < $night, hits, 0))::BIGINT AS baseline_k,
        sum(if(night >= baseline_from AND night < $night, trials, 0))::BIGINT AS baseline_n
    FROM subjects
    LEFT JOIN spans USING (measure, kind, scope, subject)
    LEFT JOIN night_counts USING (measure, kind, scope, subject)
    GROUP BY measure, kind, scope, subject, site
),
weighed AS (
    SELECT
        measure, kind, scope, subject,
        if(scope = 'all', $z_threshold, $z_label_threshold)::DOUBLE AS z_threshold,
        if(scope = 'all', $z_jump, $z_part_jump)::DOUBLE AS z_jump,
        any_value(estimate) FILTER (period = 'night') AS night,
        any_value(estimate) FILTER (period = 'span') AS span,
        any_value(estimate) FILTER (period = 'pool') AS pool,
        any_value(estimate) FILTER (period = 'baseline') AS baseline
    FROM (
        SELECT measure, kind, scope, subject, period, rate(k, n) AS estimate
        FROM sites UNPIVOT (
            (k, n) FOR period IN (
                (night_k, night_n) AS night, (span_k, span_n) AS span,
                (pool_k, pool_n) AS pool, (baseline_k, baseline_n) AS baseline
            )
        )
        GROUP BY measure, kind, scope, subject, period
    ) AS estimates
    GROUP BY measure, kind, scope, subject
)
SELECT
    measure, kind, scope, subject, night, span, pool, baseline,
    wilson(night.share, night.of / night.design_effect, -z_threshold) AS night_floor,
    wilson(span.share, span.of / span.design_effect, -z_threshold) AS span_floor,
    wilson(pool.share, pool.of / pool.design_effect, -z_threshold) AS pool_floor,
    wilson(night.share, night.of / night.design_effect, -z_jump) AS jump_floor,
    wilson(baseline.share, baseline.of / baseline.design_effect, z_jump) AS baseline_ceiling,
    coalesce(counts, []) AS counts
FROM weighed LEFT JOIN spans USING (measure, kind, scope, subject)
ORDER BY measure, kind, scope, subject;
