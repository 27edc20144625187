SELECT coalesce(max(sample), 0) AS sample, max(sample) FILTER (NOT archive_only) AS live_sample FROM samples;
