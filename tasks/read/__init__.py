"""From a reply to a page."""
