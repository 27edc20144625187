-- Those of $urls that an erasure covers.
SELECT DISTINCT asked.url
FROM (SELECT unnest($urls::VARCHAR[]) AS url) AS asked
JOIN erasures ON is_named(asked.url, erasures.url, erasures.host) OR asked.url IN erasures.urls;
