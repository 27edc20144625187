-- SQLite, in a temporary file: where each record of the WARC files lies. It is looked up one URL at a time.
CREATE TABLE records (
    page_key TEXT, url TEXT, captured_at TEXT, status INTEGER, is_revisit INTEGER,
    record_id TEXT, payload_digest TEXT, volume INTEGER, start INTEGER, skip INTEGER
);
CREATE INDEX by_page ON records (page_key);
CREATE INDEX by_id ON records (record_id) WHERE NOT is_revisit;
CREATE INDEX by_digest ON records (payload_digest) WHERE NOT is_revisit;
CREATE TABLE damaged (page_key TEXT PRIMARY KEY, cause TEXT);
