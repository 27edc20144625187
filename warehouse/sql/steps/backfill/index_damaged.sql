SELECT cause FROM damaged WHERE page_key = $page_key;
