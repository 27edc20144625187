SELECT DISTINCT host FROM citations WHERE host <> '';
