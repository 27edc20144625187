-- Scattered, so that one site which the archive refuses does not look like an archive that is down.
SELECT * FROM questions WHERE is_asked ORDER BY hash(url, $shuffle), url, cited_at, citation_id;
