-- The listed citations as JSON: an entry for the list, and the evidence that it opens.
WITH shown AS (
    SELECT
        citation_id,
        count(*) AS shown,
        list_sort(list_distinct(list(labels['model']))) AS models,
        list_sort(list_distinct(list(labels['provider']))) AS providers,
        list_sort(list(struct_pack(
            "at" := if(time_logged, strftime(cited_at::TIMESTAMP, '%Y-%m-%d %H:%M'), day::VARCHAR),
            ref, source := parse_filename(source), line
        )))[:$most_responses] AS responses
    FROM occurrences SEMI JOIN listed USING (citation_id)
    GROUP BY citation_id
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
        citation_id, list, day, kind, site, host, outcome, match_fraction, artefact, url, quote, found_at, shown,
        models, providers, refs := list_sort(list_distinct(list_transform(responses, lambda response: response.ref)))
    )) AS entry,
    to_json(citation_id) || ':' || to_json(struct_pack(
        passage, passage_link, pdf_page, diff, note, rule, judge_version, fetch_id, page_sha256, page_chars,
        history, checks := timeline, responses, review
    )) AS evidence
FROM listed
JOIN shown USING (citation_id)
LEFT JOIN checked USING (citation_id)
LEFT JOIN reviewed USING (citation_id, judge_version)
LEFT JOIN (SELECT citation_id, history FROM drift) AS histories USING (citation_id)
WHERE position < $most
ORDER BY position;
