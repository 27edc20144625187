SELECT expectation, hard, passed, message FROM gate_results;
