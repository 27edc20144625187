-- The published counts of every sample.
CREATE VIEW tallies WITH (defer_binding) AS
SELECT *
FROM all_tallies
SEMI JOIN (SELECT sample, max(tallied_at) AS tallied_at FROM all_tallies GROUP BY sample) AS newest
    USING (sample, tallied_at);
