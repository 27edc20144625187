"""Parses HTML as a browser does, into a tree that is cheap to change."""

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser


def parse_html(html: str | bytes) -> LexborHTMLParser:
    """Bytes are UTF-8. With mutation events, each mark that a reader inserts would cost a walk to the root."""
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
