SELECT alert, target, max(delivered_at) AS delivered_at FROM deliveries GROUP BY alert, target;
