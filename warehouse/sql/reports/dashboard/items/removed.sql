-- The quotes that were once on their page, and no longer are.
INSERT INTO items BY NAME
SELECT
    sample, citation_id AS item_id, citation_id, 'removed' AS list, kind, day, site, 'removed' AS outcome, labels,
    to_json(struct_pack(
        last_seen_on := last_seen_at::DATE, first_missing_on := first_missing_at::DATE,
        passage_before, passage_after, article_changed
    )) AS details
FROM drift LEFT JOIN labelled USING (citation_id)
WHERE history = 'removed';
