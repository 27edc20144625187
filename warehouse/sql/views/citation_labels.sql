-- Each citation once under every label that one of its occurrences had.
CREATE VIEW citation_labels WITH (defer_binding) AS
SELECT DISTINCT sample, citation_id, unnest(map_keys(labels)) AS label, unnest(map_values(labels)) AS value
FROM occurrences;
