-- The claims, with their labels as the page's scripts take them.
CREATE TEMP TABLE listed_claims AS
SELECT * REPLACE (
    coalesce(list_sort(list_transform(map_entries(labels), lambda label: label.key || '=' || label.value)), []) AS labels
)
FROM distinct_claims;
