-- The fetched URLs that are most like one which matches none. It is first if it does match.
SELECT hop AS url, is_named(hop, $url, NULL) AS matches
FROM (SELECT DISTINCT unnest(list_prepend(url, redirects)) AS hop FROM known_fetches)
ORDER BY matches DESC, levenshtein(lower(hop[:300]), lower($url[:300])), hop
LIMIT 3;
