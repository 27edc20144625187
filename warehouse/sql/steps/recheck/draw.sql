-- The due URLs of these samples, and which of them the budget allows. The ages take turns. Within an age the newest
-- sample goes first, and within a sample the seed decides: so the same URLs are followed from age to age.
CREATE OR REPLACE TEMP TABLE draw AS
WITH due AS (
    SELECT unnest($due::STRUCT(sample BIGINT, age_days BIGINT, due_days BIGINT, place BIGINT)[], recursive := true)
),

done AS (
    SELECT sample, unnest(urls) AS url
    FROM recheck_rounds
    JOIN due USING (sample)
    WHERE recheck_rounds.age_days >= due_days AND NOT $everything
),

waiting AS (
    SELECT
        *,
        md5($seed::VARCHAR || url) AS lot,
        row_number() OVER (PARTITION BY due_days ORDER BY sample DESC, lot) AS turn
    FROM (
        SELECT DISTINCT sample, url, site, age_days, due_days
        FROM citations JOIN due USING (sample)
        WHERE document_sha256 IS NULL  -- a logged text never changes
    )
    -- Without their folders, files would seem to be gone.
    ANTI JOIN (SELECT url FROM fetches WHERE origin = 'folder' AND NOT $has_folders) USING (url)
    ANTI JOIN done USING (sample, url)
    ANTI JOIN erased_citations USING (sample, url)
),

drawn AS (
    SELECT url FROM waiting GROUP BY url, lot ORDER BY min(turn), lot LIMIT $budget
)

SELECT sample, url, site, age_days, url IN (FROM drawn) AS is_drawn FROM waiting;
