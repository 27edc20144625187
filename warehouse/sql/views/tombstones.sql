-- The bodies that were removed on purpose, and have not been archived again since.
CREATE VIEW tombstones WITH (defer_binding) AS
SELECT * FROM all_tombstones ANTI JOIN bodies USING (body_sha256);
