SELECT sample, list((kind, verdict, citations) ORDER BY kind, verdict) AS verdicts
FROM (SELECT sample, kind, verdict, sum(citations) AS citations FROM tallies GROUP BY ALL)
GROUP BY sample;
