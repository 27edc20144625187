-- The claims that the store lacks, also those of rows and citations that it has already.
WITH placed AS (
    SELECT occurrence_id, sample, citation_id, day FROM occurrences
    UNION ALL
    SELECT occurrence_id, coalesce(known_sample, $sample), coalesce(known_citation_id, row_key), cited_at::DATE
    FROM new_rows
),
claimed AS (
    SELECT position, unnest(claims, recursive := true) FROM spooled_details
)
SELECT DISTINCT ON (citation_id, claim_id) sample, citation_id, day, claim_id, claim, occurrence_id, $now AS frozen_at
FROM claimed
JOIN named_rows USING (position)
JOIN placed USING (occurrence_id)
ANTI JOIN citation_claims USING (citation_id, claim_id)
ORDER BY position, claim_id;
