-- Each citation's history, from its readable pages in the order of their fetch or capture. Link rot stands apart.
CREATE VIEW drift WITH (defer_binding) AS
WITH timed AS (
    SELECT
        *,
        verdict IN ('on_page', 'not_on_page') AS is_judged,
        purpose <> 'backfill' AS is_live,
        page_unreadable IS NULL OR is_gone(page_unreadable) AS shows_if_gone,
        max(fetched_at) FILTER (verdict = 'on_page') OVER (PARTITION BY sample, citation_id) AS last_seen_at
    FROM comparable_checks
),

courses AS (
    SELECT
        sample,
        citation_id,
        count(*) FILTER (is_judged) AS readable_checks,
        list(fetched_at) FILTER (verdict = 'not_on_page') AS missed_at,
        any_value(last_seen_at) AS last_seen_at,
        min(fetched_at) FILTER (verdict = 'not_on_page' AND fetched_at > last_seen_at) AS first_missing_at,
        arg_max_null(passage, fetched_at) FILTER (verdict = 'on_page') AS passage_before,
        arg_max_null(page_sha256, fetched_at) FILTER (verdict = 'on_page') AS before_sha256,
        arg_min_null(if(outcome = 'missing', NULL, passage), fetched_at)
            FILTER (verdict = 'not_on_page' AND fetched_at > last_seen_at) AS passage_after,
        arg_min_null(page_sha256, fetched_at) FILTER (verdict = 'not_on_page' AND fetched_at > last_seen_at)
            AS after_sha256,
        bool_or(is_live AND page_unreadable IS NULL) AS was_readable,
        max(fetched_at) FILTER (is_live) AS last_fetched_at,
        arg_max_null(page_unreadable, fetched_at) FILTER (is_live AND shows_if_gone) AS gone_as
    FROM timed
    GROUP BY sample, citation_id
)

SELECT
    citation_id,
    url,
    quote,
    CASE
        WHEN first_missing_at IS NOT NULL THEN 'removed'
        WHEN last_seen_at IS NOT NULL THEN if(missed_at IS NULL, 'held', 'appeared')
        WHEN list_bool_or([abs(epoch(seen) - epoch(cited_at)) <= 2 * 86400 FOR seen IN missed_at]) THEN 'never_there'
        ELSE 'unknown'
    END AS history,
    coalesce(was_readable AND gone_as IS NOT NULL, false) AS link_rot,
    if(link_rot, gone_as, NULL) AS link_rot_reason,
    last_seen_at,
    first_missing_at,
    if(history = 'removed', passage_before, NULL) AS passage_before,
    passage_after,
    if(history = 'removed', before_sha256, NULL) AS before_sha256,
    after_sha256,
    article_changed,
    coalesce(readable_checks, 0) AS readable_checks,
    last_fetched_at,
    sample,
    day,
    kind,
    site
FROM citations
LEFT JOIN courses USING (sample, citation_id)
-- A re-check and a backfill that run at once may each compare the same two bodies.
LEFT JOIN (SELECT DISTINCT ON (before_sha256, after_sha256) * FROM article_changes) USING (before_sha256, after_sha256);
