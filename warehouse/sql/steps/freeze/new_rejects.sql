SELECT DISTINCT $sample AS sample, reject_id, source, line, cause
FROM spooled_rejects ANTI JOIN rejects USING (reject_id)
ORDER BY source, line;
