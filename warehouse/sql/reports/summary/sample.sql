SELECT sample, sample_sha256, run_day AS day, citations, duplicates, rejected FROM samples;
