SELECT url, quote, day, document_sha256 FROM citations;
