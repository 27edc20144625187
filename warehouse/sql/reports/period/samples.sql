-- The published samples that have citations of the days in view.
SELECT DISTINCT sample FROM tallies;
