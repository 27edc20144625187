SELECT day, key, title
FROM alerts
QUALIFY alert = max(alert) OVER (PARTITION BY key) AND state = 'raised'
ORDER BY day DESC, alert;
