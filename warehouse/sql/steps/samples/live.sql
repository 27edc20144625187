-- The nights: the live samples, oldest first.
SELECT sample, run_day AS day FROM samples WHERE NOT archive_only ORDER BY sample;
