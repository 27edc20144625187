CREATE OR REPLACE TEMP TABLE histories AS
SELECT
    sample, citation_id, kind, history, last_seen_at, first_missing_at, passage_before, passage_after, article_changed,
    if(history = 'removed', url, NULL) AS url,
    if(history = 'removed', quote, NULL) AS quote
FROM drift;
