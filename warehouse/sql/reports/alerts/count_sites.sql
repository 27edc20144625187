-- The rules' input: for each night, measure, subject and site, the hits among the trials.
CREATE TEMP TABLE night_counts AS
WITH counted AS (
    SELECT sample, kind, site, verdict, citations FROM sample_counts
    UNION ALL
    SELECT sample, kind, site, verdict, citations FROM tallies WHERE sample < $sample
),
measured AS (
    SELECT
        sample, measure, site,
        sum(if(verdict = measure, citations, 0))::BIGINT AS hits,
        sum(citations)::BIGINT AS trials
    FROM counted, (VALUES ('not_on_page'), ('unreadable')) AS measures (measure)
    WHERE kind = $kind
        AND verdict IN ('on_page', 'not_on_page', measure)
        AND sample IN (SELECT sample FROM samples WHERE NOT archive_only)
    GROUP BY ALL
)
SELECT sample, measure, scope, if(scope = 'site', site, '') AS subject, site, hits, trials
FROM measured, (VALUES ('all'), ('site')) AS scopes (scope);
