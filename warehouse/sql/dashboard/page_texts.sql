-- The archived text of the listed citations' pages. It is not sorted, so that it streams.
SELECT fetch_id, title, text
FROM pages
SEMI JOIN (SELECT fetch_id, judge_version FROM listed WHERE position < $most) AS wanted USING (fetch_id, judge_version)
WHERE text <> '';
