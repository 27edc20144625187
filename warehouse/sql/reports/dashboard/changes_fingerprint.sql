-- The samples whose pages were seen again, and a value that changes whenever what was removed or has rotted could.
WITH seen_again AS (
    SELECT DISTINCT sample FROM all_judgements WHERE purpose IN ('recheck', 'backfill')
),
parts AS (
    SELECT hash(sample, judged_at, passage IS NULL) AS part FROM all_judgements SEMI JOIN seen_again USING (sample)
    UNION ALL
    SELECT hash(sample, count(*)) FROM occurrences SEMI JOIN seen_again USING (sample) GROUP BY sample
    UNION ALL
    SELECT hash((SELECT count(*) FROM erasures), (SELECT count(*) FROM article_changes), (SELECT count(*) FROM reviews))
)
SELECT (SELECT list(sample ORDER BY sample) FROM seen_again) AS samples, sum(part) AS fingerprint FROM parts;
