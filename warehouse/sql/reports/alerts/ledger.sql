-- An entry's night is the run day of its sample.
SELECT all_alerts.*, coalesce(run_day, day) AS night FROM all_alerts LEFT JOIN samples USING (sample) ORDER BY alert;
