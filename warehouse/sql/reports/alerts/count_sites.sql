-- The rules' input: for each night, measure, kind, subject and site, the hits among the trials.
-- `untried` counts the unreadable citations that are no trial of the measure.
CREATE TEMP TABLE night_counts AS
WITH counted AS (
    SELECT $night::DATE AS night, kind, site, verdict, citations FROM sample_counts
    UNION ALL
    SELECT night, kind, site, verdict, citations FROM tallies JOIN night_samples USING (sample) WHERE night < $night
),
measured AS (
    SELECT
        night, measure, kind, site,
        sum(if(verdict = measure, citations, 0))::BIGINT AS hits,
        sum(if(verdict IN ('on_page', 'not_on_page', measure), citations, 0))::BIGINT AS trials,
        sum(if(verdict IN ('on_page', 'not_on_page', measure), 0, citations))::BIGINT AS untried
    FROM counted, (VALUES ('not_on_page'), ('unreadable')) AS measures (measure)
    WHERE kind <> 'link' AND verdict <> 'refused'
    GROUP BY ALL
)
SELECT night, measure, kind, scope, if(scope = 'site', site, '') AS subject, site, hits, trials, untried
FROM measured, (VALUES ('all'), ('site')) AS scopes (scope);
