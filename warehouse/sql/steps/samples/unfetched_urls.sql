-- Only an open sample waits for fetches. Any other that lacks judgements has lost them.
SELECT count(DISTINCT url) AS urls
FROM citations
ANTI JOIN all_tallies USING (sample)
ANTI JOIN incomplete_samples USING (sample)
ANTI JOIN deciding_fetches USING (citation_id);
