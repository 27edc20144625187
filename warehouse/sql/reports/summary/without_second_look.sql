SELECT count(lacking_look) AS misses FROM deciding_fetches;
