-- The samples that lost citations or judgements for good. Their published counts stay, and they get no new ones.
CREATE VIEW incomplete_samples WITH (defer_binding) AS
SELECT DISTINCT first_sample AS sample FROM losses WHERE path IS NULL;
