-- The configured sources that these samples' rows came from. Null stands for a log that was named by hand.
SELECT DISTINCT labels['source'] AS source FROM occurrences;
