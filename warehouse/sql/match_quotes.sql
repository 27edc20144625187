-- Which quotes stand whole on their pages. Each quote names its page by position, from 1.
-- A loose form has a space at both ends and between words, so a match has word and number edges.
WITH pages AS (
    SELECT
        generate_subscripts(forms, 1) AS page,
        unnest(forms) AS loose_form
    FROM (SELECT $pages::VARCHAR[] AS forms)
),

quotes AS (
    SELECT
        unnest(range(len($quote_page::BIGINT[]))) AS quote,
        unnest($quote_page::BIGINT[]) AS page,
        unnest($quotes::VARCHAR[]) AS loose_form
)

SELECT quotes.quote
FROM quotes
INNER JOIN pages USING (page)
WHERE quotes.loose_form <> '' AND contains(pages.loose_form, ' ' || quotes.loose_form || ' ')
