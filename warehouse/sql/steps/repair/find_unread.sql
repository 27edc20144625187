-- The fetches and citations whose rows in $table_name, `all_judgements` or `pages`, were lost.
CREATE OR REPLACE TEMP TABLE unread AS
WITH affected AS (
    SELECT DISTINCT unnest(generate_series(first_sample, last_sample)) AS sample
    FROM losses
    WHERE table_name = $table_name
),
-- A later fetch of its URL is evidence about a citation, whichever citations it was made for. A live try may decide,
-- so it counts only for its own sample.
pairs AS (
    SELECT f.fetch_id, f.purpose, c.sample, c.citation_id
    FROM fetches AS f
    JOIN citations AS c ON c.url = f.url
        AND if(f.purpose IN ('recheck', 'backfill'), c.sample <= f.sample, c.sample = f.sample)
        AND if(f.origin = 'log', c.document_sha256 = coalesce(f.body_sha256, c.document_sha256), c.document_sha256 IS NULL)
    WHERE c.sample IN (FROM affected) AND f.purpose NOT IN ('twin', 'further') AND f.fetch_id NOT IN (FROM erased_fetches)
),
-- Counts that rest on a lost judgement of a later judge differ from those of the earlier judge, which remain.
behind_their_counts AS (
    SELECT sample, citation_id, fetch_id
    FROM deciding_fetches
    ANTI JOIN tallies USING (sample, judge_version)
    SEMI JOIN tallies USING (sample)
    WHERE sample IN (FROM affected)
)
SELECT * FROM pairs ANTI JOIN query_table($table_name) AS made USING (fetch_id)
UNION
SELECT * FROM pairs SEMI JOIN behind_their_counts USING (sample, citation_id, fetch_id)
WHERE $table_name = 'all_judgements';
