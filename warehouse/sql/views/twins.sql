-- The citations whose quote is not on their page, but on another.
CREATE VIEW twins WITH (defer_binding) AS
SELECT * FROM twin_searches WHERE found_at IS NOT NULL;
