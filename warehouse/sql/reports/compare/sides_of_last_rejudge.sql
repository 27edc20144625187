-- What the judge of the last rejudge says, beside what stood before it.
CREATE OR REPLACE TEMP TABLE sides AS
WITH last_two AS (
    SELECT 2 - row_number() OVER (PARTITION BY citation_id ORDER BY judged_at DESC) AS side, *
    FROM history_of($on)
    QUALIFY side >= 0 AND count(*) OVER (PARTITION BY citation_id) > 1
)
SELECT * FROM last_two
WHERE citation_id IN (
    SELECT citation_id FROM last_two
    WHERE side = 1 AND judge_version = (SELECT arg_max(judge_version, judged_at) FROM last_two)
);
