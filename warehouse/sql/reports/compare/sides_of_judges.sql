-- Each sides_of_… file makes the table that the other queries read: judgements, each on side 0 or side 1.
CREATE OR REPLACE TEMP TABLE sides AS
WITH versions AS (
    SELECT DISTINCT ON (citation_id, judge_version) (judge_version = $second)::INTEGER AS side, *
    FROM history_of($on)
    WHERE judge_version IN ($first, $second)
    ORDER BY judged_at DESC
)
SELECT * FROM versions QUALIFY count(*) OVER (PARTITION BY citation_id) = 2;
