-- When the newest counts were published, and the first day whose counts were published after `since`.
SELECT
    max(tallied_at) AS tallied_at,
    min(day) FILTER (tallied_at > $since::TIMESTAMPTZ OR $since IS NULL) AS first_day
FROM all_tallies;
