-- The sample as `citewatch freeze` writes it. A page counts as opened if any occurrence says so.
WITH labelled AS (
    SELECT
        citation_id,
        min(labels['model']) AS model,
        min(labels['provider']) AS provider,
        bool_or(labels['opened'] = 'true') AS opened,
        min(ref) AS ref
    FROM occurrences
    GROUP BY citation_id
),
claimed AS (
    SELECT citation_id, list(DISTINCT claim ORDER BY claim) AS claims FROM citation_claims GROUP BY citation_id
)
SELECT
    citation_id, quote, url, CASE WHEN time_logged THEN cited_at END AS timestamp, day, time_logged, kind,
    model, provider, opened, ref, site,
    coalesce(alternatives, []) AS alternatives, coalesce(tied_by_guess, false) AS tied_by_guess,
    coalesce(claims, []) AS claims, document_sha256
FROM citations JOIN labelled USING (citation_id) LEFT JOIN claimed USING (citation_id)
ORDER BY citation_id;
