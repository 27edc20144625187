-- Each citation's deciding fetch, as the newest judgement of it: the first live try that gave a lasting answer, or else
-- the latest try. A row that does not say whether its reply was a passing failure is not taken for lasting.
-- Few citations have two rows, and short hashes find those in a fraction of the time that the ids take.
-- Every join names `sample`, so that a filter on it reaches the table.
CREATE VIEW deciding_fetches WITH (defer_binding) AS
WITH live AS NOT MATERIALIZED (
    FROM all_judgements WHERE purpose = 'first'
),
repeated AS (
    SELECT sample, hash(citation_id) AS key FROM live GROUP BY ALL HAVING count(*) > 1
),
tries AS (
    SELECT
        live.sample, citation_id, fetch_id,
        min(epoch_us(fetched_at)) AS tried_at,
        max(judged_at) AS newest_at,
        bool_or(passing_failure) IS NOT false AS may_pass
    FROM live
    JOIN repeated ON repeated.sample = live.sample AND key = hash(citation_id)
    GROUP BY ALL
),
chosen AS (
    SELECT
        sample, citation_id,
        arg_min({'id': fetch_id, 'newest_at': newest_at}, (may_pass, if(may_pass, -tried_at, tried_at), fetch_id)) AS try
    FROM tries
    GROUP BY ALL
)
SELECT live.*
FROM live LEFT JOIN chosen USING (sample, citation_id)
WHERE try IS NULL OR (fetch_id IS NOT DISTINCT FROM try.id AND judged_at = try.newest_at);
