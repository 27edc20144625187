"""Proposes the pages on which quotes may stand, with one Aho-Corasick pass for them all. It never confirms.

A few of a quote's tiles are its anchors. On a page that has an anchor, all the tiles are looked for.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from ahocorasick_rs import BytesAhoCorasick

from citewatch.tasks.followups.twins.skeletons import ascii_skeleton, other_skeleton, tiles_of

_ANCHORS = 3
_COMMON_TILE_QUOTES = 8  # a tile that more quotes share is boilerplate, and is avoided as an anchor
_MOST_FALSE_LEADS = 32  # a quote of stock phrases would otherwise be tried on every page
_LEAST_SHARE_OF_TILES = 0.5
_MOST_CANDIDATES = 3
_MOST_LAYOUTS = 12
_REMEMBERED_LINES = 500_000

TileOffsets = tuple[int | None, ...]  # where a page has each tile of a quote, counted from the first that it has


@dataclass(slots=True)
class _Sought:
    """Pages with the same layout are copies of one passage, so one stands for all; and none, if it is the cited one."""

    quote: str
    tiles: list[bytes]
    pages: dict[TileOffsets, str] = field(default_factory=dict)
    refuted: set[TileOffsets] = field(default_factory=set)
    false_leads: int = 0

    def layout_in(self, skeleton: bytes) -> TileOffsets:
        places = [skeleton.find(tile) for tile in self.tiles]
        first = next((place for place in places if place >= 0), 0)
        return tuple(place - first if place >= 0 else None for place in places)

    def offer(self, page: str, skeleton: bytes) -> None:
        layout = self.layout_in(skeleton)
        if layout.count(None) <= (1 - _LEAST_SHARE_OF_TILES) * len(layout):
            self.pages.setdefault(layout, page)
            if len(self.pages) > _MOST_LAYOUTS:
                del self.pages[max(self.pages, key=_unlikeliness)]
        else:
            self.false_leads += 1

    @property
    def candidates(self) -> list[str]:
        layouts = sorted((layout for layout in self.pages if layout not in self.refuted), key=_unlikeliness)
        return [self.pages[layout] for layout in layouts[:_MOST_CANDIDATES]]


def _unlikeliness(layout: TileOffsets) -> tuple[int, int]:
    """Fewer tiles, or else tiles that lie farther apart."""
    places = [place for place in layout if place is not None]
    return len(layout) - len(places), max(places) - min(places)


def propose(missed: Mapping[str, Iterable[str]], texts: Iterable[tuple[str, bytes]]) -> dict[str, list[str]]:
    """From the quotes that were missed on each page, the quotes to try on each. Texts are named, and in UTF-8."""
    sought = {quote: _Sought(quote, tiles_of(quote)) for quote in sorted(set().union(*missed.values()))}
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
        skeleton = skeleton_of(text) if anchored or own else b""
        for quote in own:
            sought[quote].refuted.add(sought[quote].layout_in(skeleton))
        for quote in anchored - own:
            sought[quote].offer(page, skeleton)
            if sought[quote].false_leads >= _MOST_FALSE_LEADS:
                given_up.add(quote)

    quotes_for: defaultdict[str, list[str]] = defaultdict(list)
    for each in sought.values():
        for page in each.candidates:
            quotes_for[page].append(each.quote)
    return quotes_for


def _by_anchor(sought: Iterable[_Sought]) -> dict[bytes, list[str]]:
    """Each quote's anchors lie far apart, so that a footnote marker cannot break them all."""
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
    """Menus and syndicated articles recur. Lines that an earlier page had in the same order are not searched again."""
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
