CREATE TEMP TABLE sample_counts AS
SELECT * EXCLUDE (tallied_at) FROM tallies WHERE list_contains($samples::BIGINT[], sample);
