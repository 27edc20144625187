-- What retention and erasure need of each fetch. Where its row is lost, its judgements still name its URL and body.
CREATE VIEW known_fetches WITH (defer_binding) AS
SELECT sample, fetch_id, url, site, redirects, fetched_at, body_sha256, further_to FROM fetches
UNION ALL
SELECT max(sample), fetch_id, min(url), min(site), [], min(fetched_at), min(page_sha256), NULL
FROM (FROM all_judgements ANTI JOIN fetches USING (fetch_id)) AS orphans
JOIN citations USING (sample, citation_id)
GROUP BY fetch_id
UNION ALL
-- A logged document is archived when it is frozen, and has a fetch only once it is judged.
SELECT sample, citation_id, url, site, [], frozen_at, document_sha256, NULL
FROM citations JOIN samples USING (sample) ANTI JOIN all_judgements USING (sample, citation_id)
WHERE document_sha256 IS NOT NULL;
