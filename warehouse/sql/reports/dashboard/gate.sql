SELECT hard, passed, message FROM gate_results ORDER BY passed, NOT hard, expectation;
