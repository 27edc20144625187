SELECT fetch_id, body_sha256 FROM doomed_fetches;
