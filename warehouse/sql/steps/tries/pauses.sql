-- The pauses that hosts asked for and that still last, the longest last. `url` is the hop that was answered so.
SELECT coalesce(redirects[-1], url) AS url, retry_at, coalesce(failure, 'http_' || status) AS outcome
FROM fetches
WHERE retry_at > $now AND (status IN (408, 429) OR status >= 500 OR failure = 'robots_unreadable' OR failure LIKE 'http%')
ORDER BY retry_at;
