-- For each sample with claims, what changes when they are judged again, re-checked or erased.
SELECT sample, concat_ws(' ', claims, supports, rechecks)
FROM (SELECT sample, count(*) AS claims FROM citation_claims GROUP BY sample) AS claimed
LEFT JOIN (
    SELECT sample, concat_ws(' ', count(*), max(judged_at), count(support_passage), count(support_note)) AS supports
    FROM all_supports
    GROUP BY sample
) AS judged USING (sample)
LEFT JOIN (SELECT sample, count(*) AS rechecks FROM passage_rechecks GROUP BY sample) AS rechecked USING (sample);
