-- One end of the Wilson interval of a share p in n trials: the lower for a negative z, the upper for a positive.
CREATE MACRO wilson(p, n, z) AS
    CASE WHEN p IS NOT NULL THEN
        CASE
            WHEN (p = 0 AND z < 0) OR (p = 1 AND z > 0) THEN p
            ELSE (p + z * z / (2 * n) + z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))) / (1 + z * z / n)
        END
    END;

-- The macros below aggregate rows that each hold one site's k hits in n trials.
CREATE MACRO share(k, n) AS sum(k)::DOUBLE / nullif(sum(n), 0);

-- How much wider the share varies than it would if citations were independent: the variance between sites over the
-- binomial variance. It is at least 1, and it is 1 where it cannot be estimated (one site, or a share of 0 or 1).
CREATE MACRO design_effect(k, n) AS
    greatest(
        1,
        count_if(n > 0) / nullif(count_if(n > 0) - 1, 0)
        * (sum(k * k) - 2 * share(k, n) * sum(k * n) + share(k, n) ** 2 * sum(n * n))
        / nullif(sum(n) * share(k, n) * (1 - share(k, n)), 0)
    );

-- A share with its 95% interval. The lambda names each aggregate once: spelled out, they take 5 times as long to plan.
CREATE MACRO rate(k, n) AS list_transform(
    [{'hits': sum(k), 'trials': sum(n), 'p': share(k, n), 'd': design_effect(k, n)}],
    lambda sums: {
        'count': coalesce(sums['hits'], 0)::BIGINT,
        'of': coalesce(sums['trials'], 0)::BIGINT,
        'share': sums['p'],
        'low': wilson(sums['p'], sums['trials'] / sums['d'], -1.959963984540054::DOUBLE),
        'high': wilson(sums['p'], sums['trials'] / sums['d'], 1.959963984540054::DOUBLE),
        'design_effect': sums['d']
    }
)[1];
