"""Lengths of main prose, in weighted characters. The surer a rule's signs, the more prose it lets a wall have."""

SCRAP = 300  # a sentence or two
NOTE = 700  # a paragraph or two
SHORT_ARTICLE = 1200
LONG_TEASER = 1800
ARTICLE = 3000
