FROM due_claims ORDER BY rowid;
