-- For each quote, whether it stands whole on its page, which it names by position, from 1.
-- A page's loose form has a space at both ends and between words, so a match has word and number edges.
SELECT list_transform(
    $quotes::VARCHAR[],
    lambda quote, n: quote <> '' AND contains(($pages::VARCHAR[])[($quote_page::BIGINT[])[n]], ' ' || quote || ' ')
)
