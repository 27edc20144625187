-- Those of the citations that can be judged again, or have yet to be judged.
SELECT sample, citation_id
FROM citations
WHERE citation_id IN (SELECT unnest($citation_ids))
    AND kind = 'snippet'
    AND (citation_id IN (SELECT citation_id FROM stale) OR citation_id NOT IN (SELECT citation_id FROM all_judgements))
    AND sample NOT IN (FROM incomplete_samples);
