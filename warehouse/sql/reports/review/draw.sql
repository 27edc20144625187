-- A seeded draw of the judgements that nobody has reviewed. Each verdict takes places in proportion to its weight,
-- and leaves those that it cannot fill to the others. Failures come first.
WITH weights(verdict, weight) AS (VALUES ('not_on_page', 10), ('on_page', 5), ('unreadable', 4), ('refused', 1)),
ranked AS (
    SELECT
        citation_id, weight,
        row_number() OVER (PARTITION BY verdict ORDER BY sha256($seed::VARCHAR || citation_id)) AS rank
    FROM judgements
    JOIN weights USING (verdict)
    ANTI JOIN reviews USING (citation_id, judge_version)
    WHERE kind <> 'link' AND verdict = coalesce($verdict, verdict)
),
drawn AS (SELECT * FROM ranked ORDER BY (rank - 0.5) / weight, weight DESC LIMIT $count)
SELECT judgements.* FROM judgements JOIN drawn USING (citation_id) ORDER BY weight DESC, rank;
