-- The citations whose pages were erased on request. Re-checks and backfills must not bring those back.
CREATE VIEW erased_citations WITH (defer_binding) AS
SELECT sample, citation_id, url
FROM citations
SEMI JOIN (SELECT unnest(urls) AS erased_url, newest_sample FROM erasures) AS erased
    ON erased_url = url AND sample <= newest_sample;
