-- Quotes, or snippets in a store that has no quotes.
SELECT CASE
    WHEN EXISTS (FROM all_tallies WHERE kind = 'quote') THEN 'quote'
    WHEN EXISTS (FROM all_tallies WHERE kind = 'snippet') THEN 'snippet'
    ELSE 'quote'
END AS kind;
