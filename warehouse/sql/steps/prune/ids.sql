SELECT fetch_id, body_sha256 FROM fetches_to_clear;
