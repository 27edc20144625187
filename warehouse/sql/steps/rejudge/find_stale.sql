-- Each citation and fetch whose newest judgement is by another judge.
CREATE TEMP TABLE stale AS
WITH outdated AS (
    SELECT fetch_id, citation_id, max(judged_at) AS judged_at
    FROM all_judgements
    WHERE judge_version <> $judge_version
    GROUP BY ALL
),
pruned AS (
    SELECT coalesce(further_to, fetch_id) AS fetch_id FROM fetches SEMI JOIN tombstones USING (body_sha256)
    UNION
    FROM erased_fetches
)
SELECT o.fetch_id, o.citation_id, f.sample, o.fetch_id IN (FROM pruned) AS is_pruned
FROM outdated AS o
ANTI JOIN (FROM all_judgements WHERE judge_version = $judge_version) AS j
    ON j.fetch_id = o.fetch_id AND j.citation_id = o.citation_id AND j.judged_at > o.judged_at
JOIN fetches AS f ON f.fetch_id = o.fetch_id;
