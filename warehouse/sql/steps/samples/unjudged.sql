-- One partition of the citations that have no live try yet, by URL. A site lies in one partition.
SELECT
    url,
    list(cited(citations) ORDER BY citation_id) AS citations
FROM citations
ANTI JOIN deciding_fetches USING (citation_id)
WHERE md5_number(site) % $partitions::UHUGEINT = $partition::UHUGEINT
GROUP BY url
ORDER BY hash(url);
