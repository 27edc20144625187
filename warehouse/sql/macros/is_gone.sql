-- Whether the reason why a page could not be read says that there is no page. A refusal, a wall or silence does not.
CREATE MACRO is_gone(page_unreadable) AS
coalesce(page_unreadable IN ('http_404', 'http_410', 'soft_404', 'parked_domain', 'no_such_host', 'bad_url'), false);
