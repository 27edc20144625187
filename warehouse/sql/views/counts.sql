-- The judgements, counted as they stand. `tallies` holds the same counts once the quality gate has passed them.
CREATE VIEW counts WITH (defer_binding) AS
SELECT
    sample, judge_version, day, kind, site, language, age_days, verdict, outcome, artefact,
    count(*) AS citations
FROM judgements
GROUP BY ALL;
