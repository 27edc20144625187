SELECT expectation, hard, passed, message, observed FROM gate_results ORDER BY expectation;
