-- Each log row with an id made of its content, and of how often its file has had that content before.
CREATE TEMP VIEW keyed_rows AS
SELECT
    position, row_key, cited_at, kind, labels['source'] AS source_name,
    sha256(content_key || row_number() OVER (PARTITION BY source, content_key ORDER BY position)) AS occurrence_id
FROM spool;
