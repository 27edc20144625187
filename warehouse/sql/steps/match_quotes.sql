-- For each quote, in order, the offsets at which its page has it in the loose form and in the strict form.
-- The lengths of the parts between the hits add up to those offsets.
WITH quotes AS (
    SELECT
        unnest($quote_pages::BIGINT[]) AS page,
        -- The loose form of a page has a space before and after every word.
        ' ' || nullif(unnest($loose_quotes::VARCHAR[]), '') AS loose,
        nullif(unnest($strict_quotes::VARCHAR[]), '') AS strict
),

split AS (
    SELECT
        length(loose) AS loose_chars,
        length(strict) AS strict_chars,
        string_split(($loose_pages::VARCHAR[])[page], loose) AS loose_parts,
        string_split(($strict_pages::VARCHAR[])[page], strict) AS strict_parts
    FROM quotes
)

SELECT
    [
        list_sum([length(part) FOR part IN loose_parts[:hit]]) + (hit - 1) * loose_chars + 1
        FOR hit IN range(1, least(len(loose_parts), $most_hits + 1))
        IF loose_parts[hit + 1][1] IN (' ', '')  -- the hit ends where a word does
    ] AS loose_offsets,
    [
        list_sum([length(part) FOR part IN strict_parts[:hit]]) + (hit - 1) * strict_chars
        FOR hit IN range(1, least(len(strict_parts), $most_hits + 1))
    ] AS strict_offsets
FROM split;
