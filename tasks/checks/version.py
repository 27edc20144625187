"""The version that judgements are keyed by."""

JUDGE_VERSION: int = 3
"""Raise it with any change to the reader or the judge that can change a finding."""
