SELECT DISTINCT body_sha256
FROM (
    SELECT unnest(list_prepend(document_sha256, coalesce(alternative_documents, []))) AS body_sha256
    FROM spooled_details SEMI JOIN earliest_rows USING (position)
)
WHERE body_sha256 IS NOT NULL;
