SELECT body_sha256 FROM tombstones WHERE body_sha256 IN (SELECT page_sha256 FROM latest);
