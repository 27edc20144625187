-- The citations of one sample that the dashboard lists: not on their page, unreadable, or a bare link that is broken.
CREATE OR REPLACE TEMP TABLE listed AS
SELECT
    * REPLACE (
        if(kind = 'link', page_unreadable, outcome) AS outcome,
        if(EXISTS (FROM erasures WHERE is_named(found_at, erasures.url, erasures.host) OR found_at IN urls), NULL, found_at) AS found_at
    ),
    if(kind = 'link', 'broken_link', verdict) AS list,
    row_number() OVER (ORDER BY verdict <> 'not_on_page', kind = 'link', day DESC, citation_id) - 1 AS position
FROM judgements
WHERE (verdict IN ('not_on_page', 'unreadable') OR kind = 'link' AND page_unreadable IS NOT NULL)
    AND NOT EXISTS (FROM erasures WHERE is_named(judgements.url, erasures.url, erasures.host) OR judgements.url IN urls);
