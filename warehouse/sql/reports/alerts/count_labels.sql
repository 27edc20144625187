-- Adds each label's value as a subject, such as `model=small`, for the nights that `night_counts` has.
INSERT INTO night_counts
SELECT
    j.sample, 'not_on_page', 'label', l.label || '=' || l.value, j.site,
    count_if(j.verdict = 'not_on_page'), count(*)
FROM judgements AS j
JOIN citation_labels AS l USING (citation_id)
WHERE j.kind = $kind AND j.verdict IN ('on_page', 'not_on_page') AND j.sample IN (SELECT sample FROM night_counts)
GROUP BY j.sample, l.label, l.value, j.site;
