"""Proposes the pages on which quotes may stand, with one Aho-Corasick pass. It never confirms.

Normalising every page would cost as much as reading it again. So texts are cut down to a skeleton, their letters and
digits alone, which takes little more than one `bytes.translate`. A quote's skeleton is cut into tiles. A few tiles
are its anchors, and a page that has an anchor is scored by all the tiles.
"""

import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ahocorasick_rs import BytesAhoCorasick

from citewatch.tasks.judge.forms import loose_form
from citewatch.tasks.judge.quotes import readings_of

_ASCII_TILE_BYTES = 16
_OTHER_TILE_BYTES = 24
_ANCHORS = 3
_COMMON_TILE_QUOTES = 8  # a tile that more quotes share is boilerplate, and is avoided as an anchor
_LEAST_SHARE_OF_TILES = 0.5
_MOST_CANDIDATES = 3

_ASCII = bytes(range(128))
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NOT_ASCII_ALNUM = bytes(code for code in range(256) if not bytes([code]).isalnum())
_LIGATURE_START = b"\xef\xac"
_LIGATURES = {"ﬀ": b"ff", "ﬁ": b"fi", "ﬂ": b"fl", "ﬃ": b"ffi", "ﬄ": b"ffl"}

Hits = tuple[bool, ...]  # for each tile of a quote, whether a page has it


@dataclass(slots=True)
class _Sought:
    quote: str
    tiles: list[bytes]
    missed_on: set[str]
    whole: list[str] = field(default_factory=list)  # pages that have every tile
    partial: dict[Hits, str] = field(default_factory=dict)  # one page for each way of having most
    seen_on_own_page: set[Hits] = field(default_factory=set)

    def score(self, page: str, skeleton: bytes) -> None:
        hits = tuple(tile in skeleton for tile in self.tiles)
        if page in self.missed_on:
            self.seen_on_own_page.add(hits)
        elif all(hits):
            self.whole.append(page)
        elif sum(hits) >= _LEAST_SHARE_OF_TILES * len(hits):
            self.partial.setdefault(hits, page)

    @property
    def candidates(self) -> list[str]:
        """A page that lacks the very tiles that the cited page lacks is a copy of that page."""
        likeliest = sorted((hits for hits in self.partial if hits not in self.seen_on_own_page), key=sum, reverse=True)
        return [*self.whole, *(self.partial[hits] for hits in likeliest)][:_MOST_CANDIDATES]


def propose(missed_on: Mapping[str, set[str]], texts: Iterable[tuple[str, bytes]]) -> dict[str, list[str]]:
    """For each page the quotes to try on it. Pages come with their names, in UTF-8."""
    sought = [_Sought(quote, _tiles_of(quote), pages) for quote, pages in missed_on.items()]
    by_anchor = _by_anchor(sought)
    owners = list(by_anchor.values())
    automaton = BytesAhoCorasick(list(by_anchor))
    needs_other_scripts = not all(anchor.isascii() for anchor in by_anchor)
    for page, text in texts:
        skeleton = _ascii_skeleton(text) + (_other_skeleton(text) if needs_other_scripts else b"")
        anchors = {anchor for anchor, _, _ in automaton.find_matches_as_indexes(skeleton, overlapping=True)}
        for index in {index for anchor in anchors for index in owners[anchor]}:
            if len(sought[index].whole) < _MOST_CANDIDATES:
                sought[index].score(page, skeleton)
    quotes_for: defaultdict[str, list[str]] = defaultdict(list)
    for each in sought:
        for page in each.candidates:
            quotes_for[page].append(each.quote)
    return quotes_for


def _ascii_skeleton(text: bytes) -> bytes:
    if _LIGATURE_START in text:
        for ligature, letters in _LIGATURES.items():
            text = text.replace(ligature.encode(), letters)
    return text.translate(_LOWER, _NOT_ASCII_ALNUM)


def _other_skeleton(text: bytes) -> bytes:
    return loose_form(text.translate(None, _ASCII).decode()).encode().translate(None, _ASCII)


def _tiles_of(quote: str) -> list[bytes]:
    """In whichever skeleton holds more of the quote."""
    reading = readings_of(quote)[-1]
    pieces = [piece.text.encode() for piece in reading.pieces or (reading.whole,)]
    skeletons, size = [_ascii_skeleton(piece) for piece in pieces], _ASCII_TILE_BYTES
    if not quote.isascii():
        others = [_other_skeleton(piece) for piece in pieces]
        if sum(map(len, others)) > sum(map(len, skeletons)):
            skeletons, size = others, _OTHER_TILE_BYTES
    tiles = [
        skeleton[max(0, min(start, len(skeleton) - size)) :][:size]
        for skeleton in skeletons
        for start in range(0, len(skeleton), size)
    ]
    longest = max(map(len, tiles), default=0)
    return [tile for tile in dict.fromkeys(tiles) if 2 * len(tile) > longest]


def _by_anchor(sought: list[_Sought]) -> dict[bytes, list[int]]:
    """Each quote's anchors lie far apart, so that a footnote marker cannot break them all."""
    quotes_with = Counter(tile for each in sought for tile in each.tiles)
    by_anchor: defaultdict[bytes, list[int]] = defaultdict(list)
    for index, each in enumerate(sought):
        allowed = max(_COMMON_TILE_QUOTES, min((quotes_with[tile] for tile in each.tiles), default=0))
        rare = [tile for tile in each.tiles if quotes_with[tile] <= allowed]
        for place in {step * (len(rare) - 1) // (_ANCHORS - 1) for step in range(_ANCHORS) if rare}:
            by_anchor[rare[place]].append(index)
    return by_anchor
