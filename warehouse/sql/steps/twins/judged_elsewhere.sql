-- The missed quotes that the judge has already found on another page of the sample, which was cited for them too.
SELECT
    quote,
    arg_min({'found_at': url, 'fetch_id': fetch_id, 'outcome': outcome}, url) FILTER (verdict = 'on_page') AS twin
FROM judgements
ANTI JOIN (FROM citations WHERE alternatives IS NOT NULL) AS of_several_pages USING (sample, citation_id)
GROUP BY quote
HAVING bool_or(verdict = 'on_page') AND bool_or(verdict = 'not_on_page');
