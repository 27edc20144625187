-- Adds each label's value as a subject, such as `model=small`.
INSERT INTO night_counts
SELECT
    n.night, 'not_on_page', j.kind, 'label', l.label || '=' || l.value, j.site,
    count_if(j.verdict = 'not_on_page'), count_if(j.verdict <> 'unreadable'), count_if(j.verdict = 'unreadable')
FROM judgements AS j
JOIN citation_labels AS l USING (citation_id)
JOIN night_samples AS n ON n.sample = j.sample
WHERE j.kind <> 'link' AND j.verdict <> 'refused'
GROUP BY n.night, j.kind, l.label, l.value, j.site;
