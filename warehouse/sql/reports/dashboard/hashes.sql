SELECT sample, sample_sha256 FROM samples ORDER BY sample;
