SELECT fetch_id, any_value(url) AS url, any_value(page_format) AS format
FROM judgements
WHERE page_unreadable IS NULL
GROUP BY fetch_id;
