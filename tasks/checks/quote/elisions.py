"""Finds the pieces of a quote on a page, in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from citewatch.schemas.pages import Span
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.places import places
from citewatch.tasks.checks.quote.quotes import Piece
from citewatch.tasks.checks.quote.words import has_negation, word_count

NEAR_WORDS = 3
_NEAR_CHARS = 120  # no three words are longer
_NEGATING_ENDINGS = ("not ", "n t ")  # what "can..." and "is..." would cut from "cannot" and "isn't"


@dataclass(frozen=True, slots=True)
class _FoundParts:
    """Places for the pieces so far."""

    hits: tuple[Span, ...]
    needs_neighbour: bool  # the last piece is short, and is not next to the one before


def place_in_order(pieces: Sequence[Piece], index: PageIndex, *, mind_negations: bool = True) -> Sequence[Span] | None:
    """A hit for each piece, or for each run of pieces that the page has without a gap."""
    if not pieces or not _may_be_in_order(pieces, index):
        return None
    pieces = _join_adjacent(pieces, index)
    short = [piece.is_short for piece in pieces]
    chains: list[_FoundParts] = []
    for n, piece in enumerate(pieces):
        hits = _candidates(pieces, n, chains, index)
        needs_neighbour = short[n] and not (n and piece.is_stub)
        if n == 0:
            chains = [_FoundParts((hit,), needs_neighbour) for hit in hits]
        else:
            step = _Step(index, short[n - 1], short[n], needs_neighbour, mind_negations)
            chains = [chain for hit in hits if (chain := step.best_chain(chains, hit))]
        if not chains:
            return None
    if mind_negations and not pieces[-1].cut_by_provider:
        chains = [chain for chain in chains if not index.loose.startswith(_NEGATING_ENDINGS, chain.hits[-1][1])]
    return next((chain.hits for chain in chains if not chain.needs_neighbour), None)


def omitted_negation(hits: Sequence[Span], index: PageIndex) -> str | None:
    """The words of the first brief omission that drops a negation."""
    gaps = (_brief_gap(index, before, after) for before, after in pairwise(hits))
    return next((gap for gap in gaps if gap and has_negation(gap, index.page.language)), None)


@dataclass(frozen=True, slots=True)
class _Step:
    """The conditions under which one piece may follow another."""

    index: PageIndex
    previous_is_short: bool
    is_short: bool
    needs_neighbour: bool
    mind_negations: bool

    def best_chain(self, chains: Sequence[_FoundParts], hit: Span) -> _FoundParts | None:
        """Of the chains that this hit can extend, the one that ends closest to it."""
        for chain in reversed(chains):
            if chain.hits[-1][1] > hit[0]:
                continue
            gap = _brief_gap(self.index, chain.hits[-1], hit)
            if gap and self.mind_negations and has_negation(gap, self.index.page.language):
                continue
            if chain.needs_neighbour and (gap is None or self.is_short):
                continue
            return _FoundParts((*chain.hits, hit), self.needs_neighbour and (gap is None or self.previous_is_short))
        return None


def _brief_gap(index: PageIndex, before: Span, after: Span) -> str | None:
    """The words between two hits, with the whole of a word that was cut, or None if they are not near."""
    if after[0] - before[1] > _NEAR_CHARS:
        return None
    loose = index.loose
    word_is_cut = loose[before[1]] != " "  # can|not
    gap = loose[loose.rfind(" ", 0, before[1]) if word_is_cut else before[1] : after[0]].strip()
    if not gap:
        return gap
    written = index.text[index.span_of(before)[1] : index.span_of(after)[0]]
    return gap if word_count(written) <= NEAR_WORDS else None


def _may_be_in_order(pieces: Sequence[Piece], index: PageIndex) -> bool:
    """Whether the pieces occur in this order at all: a quick test before the full search."""
    at = 0
    return all((at := index.loose.find(piece.loose, at)) >= 0 for piece in pieces)


def _join_adjacent(pieces: Sequence[Piece], index: PageIndex) -> list[Piece]:
    """Joins each short piece to its neighbour, if the page has the two without a gap."""
    joined = [pieces[0]]
    for piece in pieces[1:]:
        last = joined[-1]
        text, loose = f"{last.text} {piece.text}", f"{last.loose} {piece.loose}"
        both = replace(piece, text=text, loose=loose, is_stub=False)
        if (last.is_short or piece.is_short) and any(places(both, index)):
            joined[-1] = both
        else:
            joined.append(piece)
    return joined


def _candidates(pieces: Sequence[Piece], n: int, chains: Sequence[_FoundParts], index: PageIndex) -> list[Span]:
    """The hits of piece `n`. A short piece may occur very often, so it is sought only near its neighbours."""
    piece, start = pieces[n], chains[0].hits[-1][1] if chains else 0
    if not piece.is_short or piece.is_stub:
        return list(places(piece, index, start))
    reach = _NEAR_CHARS + len(piece.loose)
    windows = [(chain.hits[-1][1], chain.hits[-1][1] + reach) for chain in chains]
    if n + 1 < len(pieces) and not pieces[n + 1].is_short:
        windows += [(hit[0] - reach, hit[0]) for hit in places(pieces[n + 1], index, start)]
    hits = {hit for low, high in windows for hit in index.find_all(piece.loose, low, high, open_end=piece.cut)}
    return [hit for hit in sorted(hits) if any(places(piece, index, hit[0], hit[1] + 1))]
