"""The questions that are put to a page that was read."""
