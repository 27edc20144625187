-- The newest judge on each fetch or capture of a citation's own page.
CREATE VIEW checks AS
SELECT *
FROM all_judgements
WHERE purpose <> 'twin'
QUALIFY row_number() OVER (PARTITION BY sample, citation_id, fetch_id ORDER BY judged_at DESC) = 1;
