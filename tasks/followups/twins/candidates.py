"""Proposes the pages on which missed quotes may stand, in one pass over all pages. It never confirms a quote.

Normalising every page would cost as much as reading it again, so texts are compared by their *skeleton*: the letters
and digits alone, in lower case. Scripts other than Latin have a skeleton of their own. A quote's skeleton is cut into
short *tiles*, and a few of those are its *anchors*. Aho-Corasick looks for all quotes' anchors at once, and on a page
that has one, we look for that quote's other tiles.
"""

import re
import string
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from ahocorasick_rs import BytesAhoCorasick

from citewatch.tasks.checks.quote.forms import loose_form
from citewatch.tasks.checks.quote.quotes import variants_of

_ANCHORS = 3
_COMMON_TILE_QUOTES = 8  # a tile that more quotes share is boilerplate, and is avoided as an anchor
_MOST_FALSE_LEADS = 32  # a quote of stock phrases would otherwise be tried on every page
_LEAST_SHARE_OF_TILES = 0.5
_MOST_CANDIDATES = 3
_MOST_PASSAGES = 12
_REMEMBERED_LINES = 500_000

_ASCII_TILE_BYTES = 16
_OTHER_TILE_BYTES = 24

_ASCII = bytes(range(128))
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NOT_ASCII_ALNUM = bytes(code for code in range(256) if not bytes([code]).isalnum())
_STARTS_OTHER_SCRIPT = re.compile(rb"[\xce-\xe1\xe3-\xef]")  # in UTF-8; Latin letters and punctuation start otherwise
_LIGATURE_START = b"\xef"
_LIGATURES = {"ﬀ": b"ff", "ﬁ": b"fi", "ﬂ": b"fl", "ﬃ": b"ffi", "ﬄ": b"ffl"}

TileOffsets = tuple[int | None, ...]  # where a page has each tile of a quote, counted from the first that it has


@dataclass(slots=True)
class _MissedQuote:
    """A missed quote, and the pages that may have it.

    Pages whose tiles lie at the same offsets hold copies of one passage, so only the first is kept. If the cited page
    is such a copy, the judge has refuted that passage already.
    """

    quote: str
    tiles: list[bytes]
    pages: dict[TileOffsets, str] = field(default_factory=dict)
    refuted: set[TileOffsets] = field(default_factory=set)
    false_leads: int = 0

    def offsets_in(self, skeleton: bytes) -> TileOffsets:
        places = [skeleton.find(tile) for tile in self.tiles]
        first = next((place for place in places if place >= 0), 0)
        return tuple(place - first if place >= 0 else None for place in places)

    def offer(self, page: str, skeleton: bytes) -> None:
        offsets = self.offsets_in(skeleton)
        if offsets.count(None) <= (1 - _LEAST_SHARE_OF_TILES) * len(offsets):
            self.pages.setdefault(offsets, page)
            if len(self.pages) > _MOST_PASSAGES:
                del self.pages[max(self.pages, key=_unlikeliness)]
        else:
            self.false_leads += 1

    @property
    def candidates(self) -> list[str]:
        passages = sorted((offsets for offsets in self.pages if offsets not in self.refuted), key=_unlikeliness)
        return [self.pages[offsets] for offsets in passages[:_MOST_CANDIDATES]]


def _unlikeliness(offsets: TileOffsets) -> tuple[int, int]:
    """Sorts the likeliest page first: the one with most tiles, and then the one where they lie closest together."""
    places = [place for place in offsets if place is not None]
    return len(offsets) - len(places), max(places) - min(places)


def propose(missed: Mapping[str, Iterable[str]], texts: Iterable[tuple[str, bytes]]) -> dict[str, list[str]]:
    """Takes the quotes missed on each page, and each page's text in UTF-8. Gives the quotes to try on each page."""
    sought = {quote: _MissedQuote(quote, tiles_of(quote)) for quote in sorted(set().union(*missed.values()))}
    by_anchor = _by_anchor(sought.values())
    automaton, owners = BytesAhoCorasick(list(by_anchor)), list(by_anchor.values())
    has_other_scripts = not all(anchor.isascii() for anchor in by_anchor)

    def skeleton_of(text: bytes) -> bytes:
        return ascii_skeleton(text) + (other_skeleton(text) if has_other_scripts else b"")

    seen_lines: set[int] = set()
    given_up: set[str] = set()
    for page, text in texts:
        hits = automaton.find_matches_as_indexes(skeleton_of(_unseen(text, seen_lines)), overlapping=True)
        anchored = {quote for anchor in {anchor for anchor, _, _ in hits} for quote in owners[anchor]} - given_up
        own = set(missed.get(page, ()))
        if not (anchored or own):
            continue
        is_latin = all(tile.isascii() for quote in anchored | own for tile in sought[quote].tiles[:1])
        skeleton = ascii_skeleton(text) if is_latin else skeleton_of(text)
        for quote in own:
            sought[quote].refuted.add(sought[quote].offsets_in(skeleton))
        for quote in anchored - own:
            sought[quote].offer(page, skeleton)
            if sought[quote].false_leads >= _MOST_FALSE_LEADS:
                given_up.add(quote)

    quotes_for: defaultdict[str, list[str]] = defaultdict(list)
    for each in sought.values():
        for page in each.candidates:
            quotes_for[page].append(each.quote)
    return quotes_for


def _by_anchor(sought: Iterable[_MissedQuote]) -> dict[bytes, list[str]]:
    """The quotes of each anchor. A quote's anchors lie far apart, so that no footnote marker breaks them all."""
    sought = list(sought)
    quotes_with = Counter(tile for each in sought for tile in each.tiles)
    by_anchor: defaultdict[bytes, list[str]] = defaultdict(list)
    for each in sought:
        allowed = max(_COMMON_TILE_QUOTES, min((quotes_with[tile] for tile in each.tiles), default=0))
        rare = [tile for tile in each.tiles if quotes_with[tile] <= allowed]
        for place in {step * (len(rare) - 1) // (_ANCHORS - 1) for step in range(_ANCHORS) if rare}:
            by_anchor[rare[place]].append(each.quote)
    return by_anchor


def _unseen(text: bytes, seen_lines: set[int]) -> bytes:
    """The text without the runs of lines that an earlier page had too, such as menus and syndicated articles."""
    lines = [b"", *text.split(b"\n"), b""]
    joints = list(map(hash, pairwise(lines)))
    new = [place for place, joint in enumerate(joints) if joint not in seen_lines]
    if len(seen_lines) > _REMEMBERED_LINES:
        seen_lines.clear()
    seen_lines.update([joints[place] for place in new])
    if 4 * len(new) > len(lines):
        return text
    return b"".join(lines[near] for near in sorted({near for place in new for near in _around(place, len(lines))}))


def _around(joint: int, lines: int) -> range:
    return range(max(joint - 1, 0), min(joint + 3, lines))


def ascii_skeleton(text: bytes) -> bytes:
    if _LIGATURE_START in text:
        for ligature, letters in _LIGATURES.items():
            text = text.replace(ligature.encode(), letters)
    return text.translate(_LOWER, _NOT_ASCII_ALNUM)


def other_skeleton(text: bytes) -> bytes:
    other = text.translate(None, _ASCII)
    return loose_form(other.decode()).encode().translate(None, _ASCII) if _STARTS_OTHER_SCRIPT.search(other) else b""


def tiles_of(quote: str) -> list[bytes]:
    """Cuts up whichever skeleton holds more of the quote. No tile spans a marked omission."""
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
