SELECT DISTINCT body_sha256 FROM tombstones;
