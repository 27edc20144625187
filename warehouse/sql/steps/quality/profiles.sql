-- What the soft expectations compare: $sample as it stands, and the earlier live samples as they were published.
WITH counted AS (
    SELECT sample, site, verdict, citations FROM counts WHERE sample = $sample
    UNION ALL
    SELECT sample, site, verdict, citations FROM tallies WHERE sample < $sample
),
verdicts AS (
    SELECT
        sample,
        share(if(verdict = 'on_page', citations, 0), citations) AS on_page,
        share(if(verdict = 'not_on_page', citations, 0), citations) AS not_on_page,
        share(if(verdict = 'unreadable', citations, 0), citations) AS unreadable,
        share(if(verdict = 'refused', citations, 0), citations) AS refused
    FROM counted
    GROUP BY sample
),
sites AS (
    SELECT sample, arg_max(site, (citations, site)) AS top_site, max(citations) / sum(citations) AS top_site_share
    FROM (SELECT sample, site, sum(citations) AS citations FROM counted GROUP BY ALL) AS by_site
    GROUP BY sample
)
SELECT
    sample, citations, rejected / (citations + duplicates + rejected) AS rejected,
    on_page, not_on_page, unreadable, refused, top_site, top_site_share
FROM samples JOIN verdicts USING (sample) JOIN sites USING (sample)
WHERE NOT archive_only
ORDER BY sample;
