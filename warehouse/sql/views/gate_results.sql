-- What the quality gate last found about each sample.
CREATE VIEW gate_results WITH (defer_binding) AS
SELECT sample, expectation, hard, passed, message, checked_at, observed
FROM all_gate_results
QUALIFY checked_at = max(checked_at) OVER (PARTITION BY sample);
