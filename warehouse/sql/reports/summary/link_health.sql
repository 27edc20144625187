-- The bare links by what their page turned out to be.
SELECT coalesce(page_unreadable, 'readable') AS health, count(*) AS links
FROM judgements
WHERE kind = 'link'
GROUP BY health
ORDER BY links DESC, health;
