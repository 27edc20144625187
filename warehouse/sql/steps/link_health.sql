SELECT link_health($url::TEXT, $page_unreadable::TEXT);
