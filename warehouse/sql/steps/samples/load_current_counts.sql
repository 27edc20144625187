CREATE OR REPLACE TEMP TABLE sample_counts AS SELECT * FROM counts WHERE sample = $sample;
