-- The samples in which a fetch ever failed in a way that may pass. Parquet's statistics answer this for the others.
SELECT DISTINCT sample FROM all_judgements WHERE passing_failure;
