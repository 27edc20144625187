SELECT DISTINCT expectation, hard, passed, message FROM gate_results ORDER BY passed, NOT hard, expectation, message;
