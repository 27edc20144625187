SELECT if(bool_or(kind = 'snippet') AND NOT bool_or(kind = 'quote'), 'snippet', 'quote') AS kind
FROM citations
WHERE sample = $sample;
