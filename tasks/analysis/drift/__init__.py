"""Fetches citations again, and tells an edited page from a quote that was never there."""
