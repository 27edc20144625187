FROM incomplete_samples ORDER BY sample;
