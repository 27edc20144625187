SELECT DISTINCT label FROM period_counts WHERE is_now AND label IS NOT NULL ORDER BY label;
