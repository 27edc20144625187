-- The stored snippets that these rows give as quotes.
SELECT sample, citation_id
FROM citations SEMI JOIN (FROM spool WHERE kind = 'quote') ON row_key = citation_id
WHERE kind = 'snippet';
