-- The listed items as JSON: an entry for the list, and the evidence that it opens.
WITH shown AS (
    SELECT
        position,
        count(*) AS shown,
        list_sort(list_distinct(list(ref))) AS refs,
        list_sort(list(struct_pack(
            "at" := if(time_logged, strftime(cited_at::TIMESTAMP, '%Y-%m-%d %H:%M'), day::VARCHAR),
            ref, source := parse_filename(source), line
        )))[:$most_responses] AS responses
    FROM occurrences JOIN (SELECT position, unnest(members) AS citation_id FROM listed) USING (citation_id)
    GROUP BY position
),
checked AS (
    SELECT
        citation_id,
        list_sort(list(struct_pack(
            "at" := strftime(fetched_at::TIMESTAMP, '%Y-%m-%d %H:%M'), purpose,
            outcome := coalesce(page_unreadable, outcome)
        ))) AS timeline
    FROM checks SEMI JOIN listed USING (citation_id)
    WHERE outcome <> 'no_capture'
    GROUP BY citation_id
),
reviewed AS (
    SELECT citation_id, judge_version, arg_max(struct_pack(is_right, why), reviewed_at) AS review
    FROM reviews
    GROUP BY ALL
)
SELECT
    to_json(struct_pack(
        item_id, citation_id, list, day, kind, site, host, language, outcome, artefact, found_elsewhere, labels, url,
        match_fraction := if(list = 'not_on_page', match_fraction, NULL),
        quote := coalesce(words, if(kind IS NULL, NULL, quote)),
        found_at, shown := coalesce(shown, 0), refs := coalesce(refs, [])
    )) AS entry,
    to_json(struct_pack(
        passage, passage_link, pdf_page, diff := diff::JSON, note, rule, judge_version, fetch_id, page_sha256, page_chars,
        history, checks := coalesce(timeline, []), responses := coalesce(responses, []), review, details,
        link_history
    )) AS evidence
FROM listed
LEFT JOIN shown USING (position)
LEFT JOIN checked USING (citation_id)
LEFT JOIN reviewed USING (citation_id, judge_version)
LEFT JOIN (SELECT citation_id, history FROM drift) AS histories USING (citation_id)
LEFT JOIN (SELECT DISTINCT ON (url) url, history AS link_history FROM dead_link_histories) AS dead USING (url)
ORDER BY position;
