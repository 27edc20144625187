-- The medians of the published live samples, which the soft expectations compare a later one with.
WITH sites AS (
    SELECT
        sample,
        sum(citations) AS cited,
        sum(if(verdict = 'on_page', citations, 0)) AS on_page,
        sum(if(verdict = 'not_on_page', citations, 0)) AS not_on_page,
        sum(if(verdict = 'unreadable', citations, 0)) AS unreadable,
        sum(if(verdict = 'refused', citations, 0)) AS refused
    FROM tallies
    GROUP BY sample, site
),
shares AS (
    SELECT
        sample,
        max(cited) / sum(cited) AS top_site_share,
        share(on_page, cited) AS on_page,
        share(not_on_page, cited) AS not_on_page,
        share(unreadable, cited) AS unreadable,
        share(refused, cited) AS refused
    FROM sites
    GROUP BY sample
),
nights AS (
    SELECT shares.* EXCLUDE (sample), citations, rejected / (citations + duplicates + rejected) AS rejected
    FROM samples JOIN shares USING (sample)
    WHERE NOT archive_only
)
SELECT count(*) AS nights, coalesce(median(COLUMNS(*)), 0) FROM nights;
