-- The checks less the misses that did not look where the quote was found at another time: on a next page that could
-- not be had, or in a browser that was off. Such a miss does not show that the page changed.
CREATE VIEW comparable_checks WITH (defer_binding) AS
WITH found_further AS (
    SELECT sample, citation_id, bool_or(read_via = 'script') AS needs_script
    FROM all_judgements
    WHERE read_via IS NOT NULL AND verdict = 'on_page'
    GROUP BY ALL
)
SELECT checks.*
FROM checks LEFT JOIN found_further USING (sample, citation_id)
WHERE needs_script IS NULL
    OR verdict <> 'not_on_page'
    OR NOT (
        (lacking_look IS NOT NULL AND (lacking_look <> 'script' OR needs_script))
        OR (needs_script AND purpose = 'backfill')  -- a capture is never rendered
        OR further_fetches IS NULL  -- an earlier release made no looks
    );
