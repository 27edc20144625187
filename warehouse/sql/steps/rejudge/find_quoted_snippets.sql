-- Each fetch of these citations. One whose deciding fetch is no longer archived cannot be judged as a quote, and is left out.
CREATE TEMP TABLE stale AS
WITH pruned AS (
    SELECT coalesce(further_to, fetch_id) AS fetch_id FROM fetches SEMI JOIN tombstones USING (body_sha256)
    UNION
    FROM erased_fetches
),
judged AS (
    SELECT DISTINCT fetch_id, citation_id, f.sample, f.purpose, fetch_id IN (FROM pruned) AS is_pruned
    FROM all_judgements JOIN fetches AS f USING (fetch_id)
    WHERE citation_id IN (SELECT unnest($citation_ids))
)
FROM judged ANTI JOIN (FROM deciding_fetches SEMI JOIN pruned USING (fetch_id)) AS unarchived USING (citation_id);
