-- The open alerts, and the mutes in force. `key` is empty for a mute whose alert is not open.
WITH raised AS (
    FROM alerts QUALIFY alert = max(alert) OVER (PARTITION BY key) AND state = 'raised'
),
muted AS (
    FROM mutes WHERE until > now()
)
SELECT day, coalesce(raised.key, '') AS key, title, muted.key AS muted_key, strftime(until, '%Y-%m-%d %H:%M') AS muted_until
FROM raised FULL JOIN muted ON muted.key = raised.key
ORDER BY day DESC NULLS LAST, alert, muted_key;
