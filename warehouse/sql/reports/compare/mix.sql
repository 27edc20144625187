-- How far the mix of the judged citations differs between the sides, and which value moved most.
WITH traits AS (
    SELECT
        side,
        unnest(['language', 'quote length', 'format', 'site']) AS trait,
        unnest([
            coalesce(language, 'unknown'),
            CASE
                WHEN quote_chars < 100 THEN 'under 100 characters'
                WHEN quote_chars < 200 THEN '100 to 199 characters'
                WHEN quote_chars < 400 THEN '200 to 399 characters'
                ELSE '400 characters or more'
            END,
            coalesce(page_format, 'unknown'),
            site
        ]) AS value
    FROM sides
    WHERE verdict IN ('on_page', 'not_on_page')
),
shares AS (
    SELECT
        trait, value,
        count_if(side = 0)::DOUBLE AS a, count_if(side = 1)::DOUBLE AS b,
        sum(a) OVER (PARTITION BY trait) AS all_a, sum(b) OVER (PARTITION BY trait) AS all_b,
        a / all_a AS share_before, b / all_b AS share_after
    FROM traits
    GROUP BY trait, value
)
SELECT
    trait,
    sum(abs(share_after - share_before)) / 2 AS moved_share,
    sum((share_after - share_before) ** 2 * all_a * all_b / (a + b)) AS chi_square,
    count(*) - 1 AS degrees_of_freedom,
    arg_max(
        {'value': value, 'before': share_before, 'after': share_after},
        (round(abs(share_after - share_before), 9), share_after - share_before, value)
    ) AS most_moved
FROM shares
WHERE all_a > 0 AND all_b > 0
GROUP BY trait
ORDER BY trait;
