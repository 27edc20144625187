"""The inline check: single citations, judged as they come and under a deadline."""
