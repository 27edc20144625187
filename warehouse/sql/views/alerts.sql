-- Each time that an alert was raised or ended.
CREATE VIEW alerts WITH (defer_binding) AS
SELECT alert, raised_at, day, sample, key, state, title, body, part_of FROM all_alerts WHERE state <> 'summary';
