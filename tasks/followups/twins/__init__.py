"""Looks for a missed quote on other pages."""
