-- The scores that the source's Langfuse lacks or has wrong. One without a value must not be there.
WITH cited AS (
    SELECT DISTINCT ref AS trace_id, citation_id, day
    FROM occurrences
    WHERE ref IS NOT NULL AND (source = $source OR prefix(source, $source || '/'))
),
traces AS (
    SELECT
        trace_id,
        max(cited.day) AS day,
        count(*) FILTER (kind = 'quote' AND verdict = 'not_on_page') AS bad_quotes,
        count(*) FILTER (kind = 'quote' AND verdict IN ('on_page', 'not_on_page')) AS quotes,
        count(*) FILTER (kind = 'snippet' AND verdict = 'not_on_page') AS bad_snippets,
        count(*) FILTER (kind = 'snippet' AND verdict IN ('on_page', 'not_on_page')) AS snippets,
        count(DISTINCT url) FILTER (is_gone(page_unreadable)) AS dead,
        count(DISTINCT url) FILTER (page_unreadable IS NOT NULL) AS unreadable,
        count(DISTINCT url) AS urls
    FROM cited LEFT JOIN judgements USING (citation_id)
    GROUP BY trace_id
    HAVING bool_and(verdict IS NOT NULL) AND max(cited.day) >= $first_day
),
due AS (
    SELECT trace_id, day, unnest([
        {
            'name': 'citewatch_not_on_page_rate', 'value': bad_quotes / nullif(quotes, 0),
            'comment': format('{} of {} judged quotes are not on their pages.', bad_quotes, quotes)
        },
        {
            'name': 'citewatch_snippet_not_on_page_rate', 'value': bad_snippets / nullif(snippets, 0),
            'comment': format('{} of {} judged snippets are not on their pages.', bad_snippets, snippets)
        },
        {
            'name': 'citewatch_dead_links', 'value': CASE WHEN dead > 0 OR unreadable < urls THEN dead END,
            'comment': format('{} of {} links are known to be dead.', dead, urls)
        },
        {
            'name': 'citewatch_unreadable_rate', 'value': unreadable / urls,
            'comment': format('{} of {} pages could not be read.', unreadable, urls)
        }
    ], recursive := true)
    FROM traces
),
newest AS (
    SELECT DISTINCT ON (score_id) * FROM sent_scores WHERE source = $source ORDER BY recorded_at DESC
),
sent AS (
    SELECT
        trace_id, name,
        list(score_id) AS sent_ids,
        CASE WHEN count(*) = 1 AND bool_and(state = 'written') THEN any_value(comment) END AS confirmed
    FROM newest
    WHERE state <> 'deleted'
    GROUP BY trace_id, name
)
SELECT $source AS source, due.*, sent_ids
FROM due LEFT JOIN sent USING (trace_id, name)
WHERE if(value IS NULL, sent_ids IS NOT NULL, comment IS DISTINCT FROM confirmed)
ORDER BY day, trace_id, name;
