-- What a user could have named.
SELECT
    (SELECT list(DISTINCT judge_version ORDER BY judge_version) FROM all_judgements) AS judge_versions,
    (SELECT list(DISTINCT value ORDER BY value) FROM citation_labels WHERE label = $label) AS label_values;
