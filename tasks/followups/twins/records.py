"""A quote that is not on its page, and where else it is."""

from typing import NamedTuple


class Miss(NamedTuple):
    citation_id: str
    quote: str
    fetch_id: str  # of the cited page


class Twin(NamedTuple):
    found_at: str
    fetch_id: str
    outcome: str
    how: str
