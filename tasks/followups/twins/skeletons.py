"""A text cut down to its letters and digits, and a quote's skeleton cut into tiles.

Normalising every page would cost as much as variant it again. A skeleton takes little more than one `bytes.translate`,
and is blind to spacing, case and punctuation. Scripts other than Latin have a skeleton of their own.
"""

import re
import string
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from citewatch.tasks.checks.quote.forms import loose_form
from citewatch.tasks.checks.quote.quotes import variants_of

_ASCII_TILE_BYTES = 16
_OTHER_TILE_BYTES = 24

_ASCII = bytes(range(128))
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NOT_ASCII_ALNUM = bytes(code for code in range(256) if not bytes([code]).isalnum())
_STARTS_OTHER_SCRIPT = re.compile(rb"[\xce-\xe1\xe3-\xef]")  # in UTF-8; Latin letters and punctuation start otherwise
_LIGATURE_START = b"\xef"
_LIGATURES = {"ﬀ": b"ff", "ﬁ": b"fi", "ﬂ": b"fl", "ﬃ": b"ffi", "ﬄ": b"ffl"}


def ascii_skeleton(text: bytes) -> bytes:
    if _LIGATURE_START in text:
        for ligature, letters in _LIGATURES.items():
            text = text.replace(ligature.encode(), letters)
    return text.translate(_LOWER, _NOT_ASCII_ALNUM)


def other_skeleton(text: bytes) -> bytes:
    other = text.translate(None, _ASCII)
    return loose_form(other.decode()).encode().translate(None, _ASCII) if _STARTS_OTHER_SCRIPT.search(other) else b""


def tiles_of(quote: str) -> list[bytes]:
    """In whichever skeleton holds more of the quote. No tile spans a marked omission."""
    variant = variants_of(quote)[-1]
    pieces = [piece.text.encode() for piece in variant.pieces or (variant.whole,)]
    skeletons, size = [ascii_skeleton(piece) for piece in pieces], _ASCII_TILE_BYTES
    others = [other_skeleton(piece) for piece in pieces]
    if sum(map(len, others)) > sum(map(len, skeletons)):
        skeletons, size = others, _OTHER_TILE_BYTES
    tiles = [
        skeleton[max(0, min(start, len(skeleton) - size)) :][:size]
        for skeleton in skeletons
        for start in range(0, len(skeleton), size)
    ]
    longest = max(map(len, tiles), default=0)
    return [tile for tile in dict.fromkeys(tiles) if 2 * len(tile) > longest]


def lines_about(text: bytes, quotes: Iterable[str]) -> bytes:
    """One unbroken stretch of whole lines that holds every tile of the quotes, with some lines to spare."""
    tiles = [tile for quote in quotes for tile in tiles_of(quote)]
    if not all(tile.isascii() for tile in tiles):
        return text
    lines = text.split(b"\n")
    skeletons = [ascii_skeleton(line) for line in lines]
    skeleton, ends = b"".join(skeletons), list(accumulate(map(len, skeletons)))
    places = [place for tile in tiles for place in (skeleton.find(tile), skeleton.rfind(tile)) if place >= 0]
    if len(places) < 2 * len(tiles):  # the rest of the quote may be anywhere
        return text
    spare = 4 * _ASCII_TILE_BYTES
    return b"\n".join(lines[bisect_right(ends, min(places) - spare) : bisect_right(ends, max(places) + spare) + 1])
