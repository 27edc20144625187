-- Each citation with the ids of the responses that showed it, and with the values of each of their labels.
CREATE VIEW citation_responses WITH (defer_binding) AS
WITH gathered AS (
    SELECT
        sample, citation_id,
        list_sort(list_distinct(list(ref))) AS refs,
        list_sort(list_distinct(flatten(list(map_entries(labels))))) AS entries
    FROM occurrences
    GROUP BY sample, citation_id
)
SELECT
    sample, citation_id, refs,
    map_from_entries([
        (name, [entry.value FOR entry IN entries IF entry.key = name])
        FOR name IN list_sort(list_distinct([entry.key FOR entry IN entries]))
    ]) AS labels
FROM gathered;
