-- For each sample, what can change its counts besides a new tally: a later log row's labels, or a twin.
SELECT sample, count(*) AS parts
FROM (SELECT sample FROM occurrences UNION ALL SELECT sample FROM twins)
GROUP BY sample;
