SELECT min(sample) AS first, max(sample) AS last FROM samples WHERE run_day = $day AND NOT archive_only;
