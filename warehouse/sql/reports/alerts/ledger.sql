SELECT * FROM all_alerts ORDER BY alert;
