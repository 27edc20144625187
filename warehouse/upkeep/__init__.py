"""Looking after a store: verifying, pruning, erasing and compacting."""
