-- What must hold across samples, unless a repair has recorded the loss.
SELECT format('Fetches whose body is neither archived nor tombstoned: {}, such as {}.', count(*), min(fetch_id)) AS problem
FROM fetches ANTI JOIN bodies USING (body_sha256) ANTI JOIN all_tombstones USING (body_sha256)
WHERE body_sha256 IS NOT NULL
HAVING count(*) > 0
UNION ALL
SELECT format('Judgements whose fetch is not archived: {}, such as that of {}.', count(*), min(citation_id))
FROM all_judgements ANTI JOIN fetches USING (fetch_id)
WHERE sample > (SELECT coalesce(max(last_sample), 0) FROM losses WHERE table_name IN ('fetches', 'losses'))
HAVING count(*) > 0;
