-- The citations whose live page could not be read, and of which an archive has a capture. Failures come first.
SELECT live.page_unreadable AS live_outcome, archived.*
FROM judgements AS live JOIN archived_judgements AS archived USING (citation_id)
WHERE live.page_unreadable IS NOT NULL AND archived.captured_at IS NOT NULL
ORDER BY list_position(['not_on_page', 'on_page', 'unreadable', 'refused'], archived.verdict), live.url, citation_id
LIMIT $most;
