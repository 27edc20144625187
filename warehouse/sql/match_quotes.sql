-- Which quotes stand whole on their pages. Each quote names its page by position, from 1.
-- A loose form has a space at both ends and between words, so a loose match has word and number edges.
-- The strict form has no such edges of its own, and counts only together with the loose one.
WITH pages AS (
    SELECT
        unnest(range(1, len($page_loose::VARCHAR[]) + 1)) AS page,
        unnest($page_strict::VARCHAR[]) AS strict_form,
        unnest($page_loose::VARCHAR[]) AS loose_form
),

quotes AS (
    SELECT
        unnest(range(len($quote_page::BIGINT[]))) AS quote,
        unnest($quote_page::BIGINT[]) AS page,
        unnest($quote_strict::VARCHAR[]) AS strict_form,
        unnest($quote_loose::VARCHAR[]) AS loose_form
)

SELECT
    quotes.quote,
    contains(pages.strict_form, quotes.strict_form) AS is_strict
FROM quotes
INNER JOIN pages USING (page)
WHERE quotes.loose_form <> '' AND contains(pages.loose_form, ' ' || quotes.loose_form || ' ')
