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
)
SELECT
    citation_id, quote, url, CASE WHEN time_logged THEN cited_at END AS timestamp, day, time_logged, kind,
    model, provider, opened, ref
FROM citations JOIN labelled USING (citation_id)
ORDER BY citation_id;
