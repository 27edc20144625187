-- One partition of the drawn citations, each with its latest live judgement, if any. A site lies in one partition.
-- Those that an interrupted round has re-checked since $resume_after are left out.
CREATE OR REPLACE TEMP TABLE latest AS
WITH drawn AS (
    SELECT sample, citation_id, url, cited(citations) AS cited
    FROM citations
    SEMI JOIN (
        FROM draw WHERE is_drawn AND md5_number(site) % $partitions::UHUGEINT = $partition::UHUGEINT
    ) USING (sample, url)
    WHERE document_sha256 IS NULL
),

newest AS (
    SELECT *
    FROM (FROM deciding_fetches UNION ALL FROM all_judgements WHERE purpose = 'recheck') AS live
    SEMI JOIN drawn USING (sample, citation_id)
    QUALIFY row_number() OVER (PARTITION BY citation_id ORDER BY fetched_at DESC, judged_at DESC) = 1
)

SELECT *
FROM drawn
LEFT JOIN newest USING (sample, citation_id)
WHERE (purpose = 'recheck' AND fetched_at > $resume_after) IS NOT true;
