-- Adds the values of each label, or of $only that one, as subjects such as `model=small`.
INSERT INTO night_counts
SELECT
    n.night, 'not_on_page', j.kind, 'label', l.label || '=' || l.value, j.site,
    count_if(j.verdict = 'not_on_page'), count_if(j.verdict <> 'unreadable'), count_if(j.verdict = 'unreadable')
FROM judgements AS j
JOIN citation_labels AS l USING (citation_id)
JOIN night_samples AS n ON n.sample = j.sample
WHERE j.kind <> 'link' AND j.verdict <> 'refused' AND l.label = coalesce($only, l.label)
GROUP BY n.night, j.kind, l.label, l.value, j.site
UNION ALL
SELECT
    night, 'dead_links', 'link', 'label', label || '=' || value, site,
    count_if(is_hit), count_if(is_trial), count_if(is_untried)
FROM night_links JOIN link_labels USING (night, url)
WHERE label = coalesce($only, label)
GROUP BY night, label, value, site;
