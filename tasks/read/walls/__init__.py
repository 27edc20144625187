"""Replies that are not the document: challenges, teasers, error pages and the like."""
