"""The audit of the judge: people say which judgements are right."""
