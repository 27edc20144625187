SELECT sample, sample_sha256, run_day AS day, citations, duplicates, rejected, coalesce(ignored, 0) AS ignored
FROM samples;
