-- The listed citations as JSON, with nothing that the public record lacks but the model and the provider.
WITH labelled AS (
    SELECT
        citation_id,
        list_sort(list_distinct(list(labels['model']))) AS models,
        list_sort(list_distinct(list(labels['provider']))) AS providers
    FROM occurrences SEMI JOIN listed USING (citation_id)
    GROUP BY citation_id
)
SELECT
    to_json(struct_pack(
        citation_id, list, day, kind, site, host, outcome, match_fraction, artefact,
        models := coalesce(models, []), providers := coalesce(providers, [])
    )) AS entry
FROM listed LEFT JOIN labelled USING (citation_id)
WHERE position < $most
ORDER BY position;
