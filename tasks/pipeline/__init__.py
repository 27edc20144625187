"""Replies in, committed judgements out: fetching, reading and writing overlap through bounded queues."""
