SELECT * REPLACE (if(citation_id IN (SELECT unnest($citation_ids)), 'quote', kind) AS kind) FROM citations;
