SELECT fetch_id, encode(text) AS text FROM pages WHERE unreadable IS NULL;
