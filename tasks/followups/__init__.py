"""Decides what to fetch or judge next, and hands it to `collect`."""
