-- The citations whose page was gone at some live fetch. Erased URLs are left out.
SELECT citation_id, url
FROM citations
SEMI JOIN (FROM checks WHERE is_gone(page_unreadable) AND purpose <> 'backfill') USING (citation_id)
WHERE NOT EXISTS (FROM erasures WHERE is_named(citations.url, erasures.url, erasures.host) OR citations.url IN urls);
