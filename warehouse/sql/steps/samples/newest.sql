SELECT max(sample) FILTER (NOT archive_only) AS live_sample FROM samples;
