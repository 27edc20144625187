CREATE TEMP TABLE night_links AS SELECT * FROM links;
