-- Each night's distinct URLs that are dead or alive, with the labels of all their citations.
INSERT INTO items BY NAME
WITH cited AS (
    SELECT
        run_day AS night, url,
        max(sample) AS sample, min(day) AS day, list(citation_id) AS members,
        arg_min(citation_id, (NOT is_gone(page_unreadable), citation_id)) AS first_citation,
        list_sort(list_distinct(flatten(list(coalesce(labels, []))))) AS labels
    FROM judgements JOIN (SELECT sample, run_day FROM samples) USING (sample) LEFT JOIN labelled USING (citation_id)
    GROUP BY night, url
)
SELECT
    sample, first_citation AS item_id, first_citation AS citation_id, members, day, site, labels,
    if(health = 'dead', 'dead_link', 'live_link') AS list, if(health = 'dead', outcome, NULL) AS outcome
FROM links JOIN cited USING (night, url)
WHERE health <> 'neither';
