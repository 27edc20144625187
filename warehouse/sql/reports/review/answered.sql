-- The judgements in force for some citations, each with the answer that it has so far.
WITH answers AS (
    SELECT citation_id, judge_version, arg_max([is_right::VARCHAR, why], reviewed_at) AS answer
    FROM reviews
    GROUP BY ALL
)
SELECT
    sample, citation_id, fetch_id, judge_version, verdict, outcome,
    answer[1]::BOOLEAN AS was_right, answer[2] AS was_why
FROM judgements
SEMI JOIN (SELECT unnest($ids::VARCHAR[]) AS citation_id) AS asked USING (citation_id)
LEFT JOIN answers USING (citation_id, judge_version);
