-- 16 bytes for each archived body, so that years of them fit in memory.
SET preserve_insertion_order = false;
CREATE TEMP TABLE archived AS SELECT md5_number(body_sha256) AS body_key FROM bodies;
