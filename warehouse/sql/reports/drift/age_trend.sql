-- The Cochran-Armitage trend of the on-page share, with the buckets spread evenly from 0 to 1. Its variance is the
-- greater of the binomial one and that between sites.
WITH ranked AS (
    SELECT *, dense_rank() OVER (ORDER BY from_days) - 1 AS bucket FROM age_counts WHERE kind = $kind
),

placed AS (
    SELECT *, bucket / nullif(max(bucket) OVER (), 0) AS x FROM ranked
),

centred AS (
    SELECT
        *,
        x - sum(x * judged) OVER () / sum(judged) OVER () AS dx,
        sum(found) OVER () / sum(judged) OVER () AS p,
        -- Half a hit and half a miss keep a share of 0 or 1 from having no variance.
        (sum(found) OVER () + 0.5) / (sum(judged) OVER () + 1) AS smoothed_p
    FROM placed
),

sites AS (
    SELECT
        sum(dx * (found - p * judged)) AS score,
        sum(dx * dx * judged) AS spread,
        any_value(smoothed_p * (1 - smoothed_p)) AS unit_variance
    FROM centred
    GROUP BY site
),

fitted AS (
    SELECT *, sum(score) OVER () / sum(spread) OVER () AS slope FROM sites
)

SELECT
    -any_value(slope) AS fall,
    sqrt(greatest(
        sum(spread * unit_variance),
        sum((score - slope * spread) ** 2) * count(*) / nullif(count(*) - 1, 0)
    )) / sum(spread) AS standard_error
FROM fitted;
