SELECT sample, run_day FROM samples WHERE NOT archive_only AND run_day BETWEEN $first AND $last;
