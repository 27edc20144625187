"""Grades a quote that no rule found, and says how it differs from the page."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Span
from citewatch.schemas.verdicts import Outcome, Verdict
from citewatch.tasks.checks.quote.closest import Likeness, closest
from citewatch.tasks.checks.quote.elisions import omitted_negation, place_in_order
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.passages import one_line
from citewatch.tasks.checks.quote.places import places
from citewatch.tasks.checks.quote.quotes import Piece, Reading
from citewatch.tasks.checks.quote.word_diff import Change, describe, word_diff

_HALF = 0.5
_MOST_PIECES_COMPARED = 8


class _Miss:
    """A quote set against the passages most like it: piece by piece where its pieces can stand alone, else whole."""

    def __init__(self, reading: Reading, index: PageIndex) -> None:
        self.index, self.pieces = index, reading.pieces
        self.negation = omitted_negation(place_in_order(self.pieces, index, mind_negations=False) or (), index)
        stand_alone = not any(piece.is_short and not piece.is_stub for piece in self.pieces)
        by_piece = stand_alone and not self.negation and 0 < len(self.pieces) <= _MOST_PIECES_COMPARED
        self.parts: Sequence[Piece] = self.pieces if by_piece else [reading.whole]
        self.likenesses = [closest(part.loose, index) for part in self.parts]
        if len(self.parts) > 1:  # a chance likeness to one piece would only blur what the others show
            self.likenesses = [
                it if it and _is_telling(it, part) else None
                for it, part in zip(self.likenesses, self.parts, strict=True)
            ]
        self.found: list[Likeness] = list(filter(None, self.likenesses))
        matched = sum(likeness.matched_words for likeness in self.found)
        words = sum(part.loose.count(" ") + 1 for part in self.parts)
        self.fraction = matched / max(words, matched + 1)  # something is amiss even if every word is there

    @cached_property
    def changes(self) -> list[Change]:
        changes: list[Change] = []
        for part, likeness in zip(self.parts, self.likenesses, strict=True):
            passage = one_line(self.index.text, self.index.span_of(likeness.hit)) if likeness else ""
            diff = word_diff(passage, one_line(part.text, (0, len(part.text))))
            if part.cut and diff and diff[-1][0].casefold().startswith(diff[-1][1].casefold() or "\0"):
                diff[-1] = diff[-1][0], diff[-1][0]
            changes += [("…", "…"), *diff] if changes else diff
        return changes

    @cached_property
    def has_every_piece(self) -> bool:
        return len(self.pieces) > 1 and all(any(places(piece, self.index)) for piece in self.pieces)

    @property
    def is_beyond_chance(self) -> bool:
        """Any two texts share a "one of the"."""
        longest = max((likeness.longest_run_words for likeness in self.found), default=0)
        return longest >= 4 or (longest >= 3 and self.fraction >= _HALF / 2)


def _is_telling(likeness: Likeness, piece: Piece) -> bool:
    return likeness.longest_run_words >= 4 or likeness.matched_words >= _HALF * len(piece.loose.split())


@dataclass(frozen=True, slots=True)
class MissRule:
    id: str
    outcome: Outcome
    applies: Callable[[_Miss], bool]
    note: Callable[[_Miss], str]


MISS_RULES = (
    MissRule(
        "negation_omitted",
        Outcome.ALTERED,
        lambda miss: miss.negation is not None,
        lambda miss: f"the omission drops a negation: {miss.negation}",
    ),
    MissRule(
        "pieces_out_of_order",
        Outcome.ALTERED,
        lambda miss: miss.has_every_piece and len(miss.parts) > 1,
        lambda miss: "every piece is on the page, but not in this order",
    ),
    MissRule(
        "short_piece_apart",
        Outcome.ALTERED,
        lambda miss: miss.has_every_piece and miss.fraction >= _HALF,
        lambda miss: "a piece of under three words is not next to its neighbour on the page",
    ),
    MissRule(
        "words_differ",
        Outcome.ALTERED,
        lambda miss: miss.fraction >= _HALF,
        lambda miss: describe(miss.changes) or "the quote parts or changes a number or a compound of the page",
    ),
    MissRule(
        "under_half",
        Outcome.MOSTLY_MISSING,
        lambda miss: miss.is_beyond_chance,
        lambda miss: f"only {int(miss.fraction * 100)}% of the quote is in the closest passage",
    ),
    MissRule("chance_only", Outcome.MISSING, lambda miss: True, lambda miss: "nothing on the page is like the quote"),
)


def grade_miss(reading: Reading, index: PageIndex) -> tuple[Finding, list[Span]]:
    """The finding, and the closest passages."""
    miss = _Miss(reading, index)
    rule = next(rule for rule in MISS_RULES if rule.applies(miss))
    finding = Finding(
        Verdict.NOT_ON_PAGE,
        rule.outcome,
        rule.id,
        match_fraction=round(miss.fraction, 4),
        diff=json.dumps(miss.changes, ensure_ascii=False) if miss.found else None,
        note=rule.note(miss),
    )
    return finding, [index.span_of(likeness.hit) for likeness in miss.found]
