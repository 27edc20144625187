SELECT count(DISTINCT fetch_id) AS fetches FROM unread;
