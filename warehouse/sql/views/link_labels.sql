-- Each night's URLs, once under every label that one of their citations had.
CREATE VIEW link_labels WITH (defer_binding) AS
SELECT DISTINCT run_day AS night, url, label, value
FROM citation_labels JOIN citations USING (sample, citation_id) JOIN samples USING (sample);
