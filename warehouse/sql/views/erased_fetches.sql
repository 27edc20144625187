-- The fetches that were erased on request. Their body may be archived for another page, and is not theirs to use.
CREATE VIEW erased_fetches WITH (defer_binding) AS
SELECT DISTINCT unnest(fetch_ids) AS fetch_id FROM erasures;
