-- The first $pages web pages in the list of quotes that are not on their page.
WITH first_listed AS (
    SELECT fetch_id
    FROM listed
    WHERE list = 'not_on_page' AND page_format = 'html' AND position < $most
    GROUP BY fetch_id
    ORDER BY min(position)
    LIMIT $pages
)

FROM fetches SEMI JOIN first_listed USING (fetch_id);
