SELECT * EXCLUDE (night) FROM counted WHERE night = $night ORDER BY ALL;
