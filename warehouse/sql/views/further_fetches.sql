-- For each fetch that has any, the rows of its further fetches, in the order in which they were made.
CREATE VIEW further_fetches WITH (defer_binding) AS
SELECT sample, further_to AS fetch_id, list(f ORDER BY fetched_at) AS further
FROM fetches AS f
WHERE further_to IS NOT NULL
GROUP BY sample, further_to;
