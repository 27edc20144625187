-- The stored pages of the listed items, in the list's order, and whether each is among the first $all_chars characters.
WITH wanted AS (
    SELECT
        fetch_id, judge_version, min(position) AS position, least(max(page_chars), $page_chars) AS chars,
        bool_or(list = 'not_on_page' AND page_format = 'html') AS may_have_article
    FROM listed
    GROUP BY fetch_id, judge_version
)
SELECT
    sample, fetch_id, judge_version, may_have_article,
    coalesce(sum(chars) OVER (ORDER BY position) <= $all_chars, true) AS fits
FROM wanted JOIN (SELECT DISTINCT sample, fetch_id, judge_version FROM pages) USING (fetch_id, judge_version)
ORDER BY position;
