"""Captures from WARC files and web archives."""
