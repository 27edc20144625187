-- The record that holds a revisit's body. Crawlers name it in any of three ways.
SELECT volume, start, skip FROM records WHERE NOT is_revisit AND record_id = $record_id
UNION ALL
SELECT volume, start, skip FROM records WHERE NOT is_revisit AND payload_digest = $payload_digest
UNION ALL
SELECT volume, start, skip FROM records WHERE NOT is_revisit AND page_key = $page_key AND captured_at = $captured_at
LIMIT 1;
