FROM losses WHERE path IS NOT NULL;
