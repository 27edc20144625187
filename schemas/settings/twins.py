"""Settings of the search for a missed quote on other pages."""

from citewatch.schemas.settings.base import Section


class TwinSettings(Section):
    search_sample: bool = True
    """Look for a missed quote in the other pages of its sample. This needs no network."""
    follow_links: bool = True
    """Look for it in its page's canonical, AMP and next-page links too."""
    other_sites: bool = False
    """Follow those links, and their redirects, to other sites too. Their owners never appeared in your log."""
