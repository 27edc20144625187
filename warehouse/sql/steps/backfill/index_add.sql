INSERT INTO records
VALUES ($page_key, $url, $captured_at, $status, $is_revisit, $record_id, $payload_digest, $volume, $start, $skip);
