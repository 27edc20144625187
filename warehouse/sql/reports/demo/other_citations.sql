-- The citations that no demo logged.
SELECT count(*) AS citations FROM occurrences WHERE NOT starts_with(source, 'generated/') AND NOT ends_with(source, $log);
