-- Every URL that this sample has asked for, or was sent on to.
SELECT DISTINCT unnest(list_prepend(url, redirects)) AS url
FROM fetches
WHERE purpose IN ('twin', 'further') OR fetch_id IN (SELECT fetch_id FROM deciding_fetches);
