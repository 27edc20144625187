-- The sites and labels of one subject that had more hits on $night than expected, the greatest excess first.
-- Each is expected at its own earlier share if $own_past and it has one, and otherwise at $expected.
WITH parts AS (
    SELECT night, 'site' AS part_scope, site AS part, hits, trials
    FROM night_counts
    WHERE measure = $measure AND kind = $kind
        AND scope = $scope AND subject = $subject AND $scope <> 'site'
    UNION ALL
    SELECT night, 'label', subject, hits, trials
    FROM night_counts
    WHERE measure = $measure AND kind = $kind
        AND scope = 'label' AND ($scope = 'all' OR ($scope = 'site' AND site = $subject))
),
compared AS (
    SELECT
        part_scope, part,
        sum(if(night = $night, hits, 0))::BIGINT AS count,
        sum(if(night = $night, trials, 0))::BIGINT AS "of",
        share(if(night < $night, hits, 0), if(night < $night AND $own_past, trials, 0)) AS earlier_share
    FROM parts
    GROUP BY part_scope, part
)
SELECT part_scope AS scope, part AS name, count, "of", count - "of" * coalesce(earlier_share, $expected) AS excess
FROM compared
WHERE excess > 0
QUALIFY row_number() OVER (PARTITION BY part_scope ORDER BY excess DESC, part) <= $most
ORDER BY excess DESC, part;
