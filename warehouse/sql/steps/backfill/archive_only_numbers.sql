SELECT sample FROM samples WHERE archive_only ORDER BY sample;
