SELECT
    verdict || '/' || outcome AS class,
    verdict,
    page_unreadable IS NULL AS is_readable,
    count(*) AS citations
FROM judgements
GROUP BY ALL;
