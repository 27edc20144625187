-- Users get `refs` and `labels` too. Our own queries do without, as DuckDB makes the join even when nothing reads it.
CREATE VIEW judgements WITH (defer_binding) AS
FROM bare_judgements LEFT JOIN citation_responses USING (sample, citation_id);
