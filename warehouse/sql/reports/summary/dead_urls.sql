SELECT url, outcome FROM links WHERE health = 'dead' ORDER BY url;
