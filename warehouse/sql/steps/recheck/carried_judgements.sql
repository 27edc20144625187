-- The latest judgements again, for the fetches that were answered by 304.
SELECT latest.* REPLACE (
    not_modified.fetch_id AS fetch_id,
    'recheck' AS purpose,
    not_modified.fetched_at AS fetched_at,
    $now::TIMESTAMPTZ AS judged_at
)
FROM latest
JOIN not_modified USING (url);
