-- The items of $lists, in that order, each with its citation's judgement. Erased URLs are left out.
-- Within a list the order is that of the fetches, so that the first pages lie together in the store.
CREATE OR REPLACE TEMP TABLE listed AS
WITH judged AS (
    SELECT
        citation_id, match_fraction, rule, note, passage, passage_link, pdf_page, diff, page_sha256,
        page_chars, page_format, fetch_id, fetched_at, judge_version,
        if(EXISTS (FROM erasures WHERE is_named(found_at, erasures.url, erasures.host) OR found_at IN urls), NULL, found_at) AS found_at
    FROM judgements
),
failures AS (
    FROM items WHERE list_contains($lists::VARCHAR[], list)
)
SELECT
    * REPLACE (coalesce(labels, []) AS labels, coalesce(members, [citation_id]) AS members),
    row_number() OVER (ORDER BY list_position($lists::VARCHAR[], list), day DESC, fetched_at, item_id) - 1 AS position
FROM failures
JOIN (SELECT citation_id, url, quote, host FROM citations) AS cited USING (citation_id)
LEFT JOIN judged USING (citation_id)
WHERE NOT EXISTS (FROM erasures WHERE is_named(cited.url, erasures.url, erasures.host) OR cited.url IN urls)
QUALIFY position < $most;
