-- A new alert with the number of a lost one would pass for delivered.
SELECT coalesce(max(alert), 0) AS alert FROM (SELECT alert FROM all_alerts UNION ALL SELECT alert FROM deliveries);
