"""Collapses the spaces of a whole page, which the reader and the judge each do once for every page."""


def single_spaced(text: bytes) -> bytes:
    """For text whose only ASCII whitespace is the space. It makes an object for each run of spaces, not each word."""
    return b" ".join(filter(None, map(bytes.strip, text.split(b"  "))))
