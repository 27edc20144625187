-- The samples that were re-checked last, and then the newest of the others, up to $citations in all.
WITH ordered AS (
    SELECT sample, row_number() OVER recent AS place, sum(citations) OVER recent AS citations_so_far
    FROM samples
    LEFT JOIN (SELECT sample, max(finished_at) AS rechecked_at FROM recheck_rounds GROUP BY sample) USING (sample)
    WINDOW recent AS (ORDER BY rechecked_at DESC NULLS LAST, sample DESC)
)

SELECT sample FROM ordered WHERE place = 1 OR citations_so_far <= $citations ORDER BY sample;
