"""The work, as plain functions."""
