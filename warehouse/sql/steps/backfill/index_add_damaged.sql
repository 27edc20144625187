INSERT OR IGNORE INTO damaged VALUES ($page_key, $cause);
