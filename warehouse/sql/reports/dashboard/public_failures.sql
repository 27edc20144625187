-- The listed items as JSON, with nothing that the public record lacks but the language and the public labels.
SELECT
    to_json(struct_pack(
        citation_id, list, day, kind, site, host, language, outcome, artefact, found_elsewhere, labels,
        match_fraction := if(list = 'not_on_page', match_fraction, NULL)
    )) AS entry
FROM listed
ORDER BY position;
