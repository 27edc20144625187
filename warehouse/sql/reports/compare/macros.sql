-- The fetch that a check means, for each citation that has one.
CREATE TEMP MACRO fetches_of(check_name) AS TABLE
    SELECT citation_id, fetch_id FROM deciding_fetches WHERE check_name = 'first'
    UNION ALL
    SELECT citation_id, arg_max(fetch_id, fetched_at) FROM comparable_checks
    WHERE check_name = 'latest' AND purpose = 'recheck'
    GROUP BY citation_id
    UNION ALL
    SELECT citation_id, fetch_id FROM archived_judgements WHERE check_name = 'archive' AND captured_at IS NOT NULL;

-- Every judgement of that fetch, by any judge.
CREATE TEMP MACRO history_of(check_name) AS TABLE
    SELECT
        citation_id, c.sample, day, kind, site, length(quote) AS quote_chars,
        verdict, outcome, rule, note, language, page_format, judge_version, judged_at
    FROM all_judgements
    SEMI JOIN fetches_of(check_name) USING (citation_id, fetch_id)
    JOIN citations AS c USING (citation_id)
    WHERE kind <> 'link';

CREATE TEMP MACRO newest_of(check_name) AS TABLE
    SELECT DISTINCT ON (citation_id) * FROM history_of(check_name) ORDER BY judged_at DESC;
