"""Grades a quote that no rule found, and says how it differs from the closest passage. Similarity never confirms."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice

from rapidfuzz.distance import LCSseq, Levenshtein

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Span
from citewatch.schemas.verdicts import Outcome, Verdict
from citewatch.tasks.checks.quote.elisions import omitted_negation, place_in_order
from citewatch.tasks.checks.quote.forms import loose_forms
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.passages import one_line
from citewatch.tasks.checks.quote.places import change_of_meaning, places
from citewatch.tasks.checks.quote.quotes import Piece, QuoteVariant, variant_of
from citewatch.tasks.checks.quote.words import WRITTEN_WORD, word_count

_MOST_ANCHORS = 12
_MOST_HITS_PER_ANCHOR = 12
_SLACK_CHARS = 40
_STRAY_WORDS = 3  # a lone word this much out of step with the others is a chance match

WordChange = tuple[str, str]  # the page's words and the quote's; equal where they agree

_WORD_AND_SPACE = re.compile(rf"(?:{WRITTEN_WORD.pattern})\s*")
_MOST_CHANGES_NAMED = 3
_MOST_CHARS_NAMED = 60

_HALF = 0.5
_MOST_PIECES_COMPARED = 8


@dataclass(frozen=True, slots=True)
class ClosestPassage:
    hit: Span
    matched_words: int
    longest_run_words: float


def _closest(loose: str, index: PageIndex) -> ClosestPassage | None:
    """The passage that is most like the quote, or None if the page has none of the quote's words."""
    words = loose.split()
    if not words:
        return None
    if exact := next(index.find_all(loose), None):
        return ClosestPassage(exact, len(words), word_count(loose))
    for run in (3, 2, 1):
        if (start := _likeliest_start(words, run, index)) is not None:
            return _align(words, start, len(loose), index)
    return None


def _likeliest_start(words: list[str], run: int, index: PageIndex) -> int | None:
    """The offset at which most runs of the quote's words agree that it begins. Rare and long runs weigh more."""
    offsets = list(accumulate([len(word) + 1 for word in words], initial=0))
    votes: list[tuple[int, float]] = []
    for n in range(0, len(words) - run + 1, 1 + len(words) // _MOST_ANCHORS):
        anchor = " ".join(words[n : n + run])
        hits = list(islice(index.find_all(anchor), _MOST_HITS_PER_ANCHOR))
        votes += [(start - offsets[n], len(anchor) / len(hits)) for start, _ in hits]
    if not votes:
        return None
    votes.sort()
    starts = [start for start, _ in votes]
    totals = list(accumulate([weight for _, weight in votes], initial=0.0))
    spread = _SLACK_CHARS + offsets[-1] // 8
    best = max(range(len(votes)), key=lambda n: totals[bisect_right(starts, starts[n] + spread)] - totals[n])
    return starts[best]


def _align(words: list[str], start: int, length: int, index: PageIndex) -> ClosestPassage | None:
    slack = _SLACK_CHARS + length // 3
    low = index.loose.rfind(" ", 0, max(start - slack, 1)) + 1
    window = index.loose[low : index.loose.find(" ", min(start + length + slack, len(index.loose) - 1))].split()
    runs = [(run.a, run.b, run.size) for run in LCSseq.editops(words, window).as_matching_blocks() if run.size]
    while len(runs) > 1 and _is_stray(runs[0], runs[1]):
        del runs[0]
    while len(runs) > 1 and _is_stray(runs[-1], runs[-2]):
        del runs[-1]
    if not runs:
        return None
    # The passage reaches as far beyond the matching words as the quote does.
    first, last = max(runs[0][1] - runs[0][0], 0), min(runs[-1][1] + len(words) - runs[-1][0], len(window))
    passage = window[first:last]
    hit_start = low + sum(map(len, window[:first])) + first
    at, _, size = max(runs, key=lambda run: run[2])
    return ClosestPassage(
        (hit_start, hit_start + len(" ".join(passage))),
        LCSseq.similarity(words, passage),
        word_count(" ".join(words[at : at + size])),
    )


def _is_stray(run: tuple[int, int, int], neighbour: tuple[int, int, int]) -> bool:
    out_of_step = abs((run[1] - run[0]) - (neighbour[1] - neighbour[0]))
    return run[2] <= 2 and run[2] <= neighbour[2] and out_of_step >= _STRAY_WORDS * run[2]


def _word_diff(passage: str, quote: str) -> list[WordChange]:
    (page_words, page_keys), (quote_words, quote_keys) = _words(passage), _words(quote)
    changes: list[WordChange] = []
    for tag, page_start, page_end, quote_start, quote_end in _stretches(page_keys, quote_keys):
        on_page = " ".join("".join(page_words[page_start:page_end]).split())
        in_quote = on_page if tag == "equal" else " ".join("".join(quote_words[quote_start:quote_end]).split())
        changes.append((on_page, in_quote))
    return changes


def _describe(changes: Sequence[WordChange]) -> str:
    """Words the changes, as in "page says 4.2, quote says 42"."""
    told = [_describe_change(*change) for change in changes if change[0] != change[1]]
    more = len(told) - _MOST_CHANGES_NAMED
    return "; ".join(told[:_MOST_CHANGES_NAMED]) + (f"; and {more} more" if more > 0 else "")


def _describe_change(on_page: str, in_quote: str) -> str:
    on_page, in_quote = _clip(on_page), _clip(in_quote)
    if on_page and in_quote:
        return f"page says {on_page}, quote says {in_quote}"
    return f"quote leaves out {on_page}" if on_page else f"quote adds {in_quote}"


def _clip(words: str) -> str:
    words = words.rstrip(",;.") or words
    return words if len(words) <= _MOST_CHARS_NAMED else words[:_MOST_CHARS_NAMED] + "…"


def _words(text: str) -> tuple[list[str], list[str]]:
    """The written words, each with what follows it up to the next, and their loose forms."""
    written = _WORD_AND_SPACE.findall(text)
    keys = loose_forms(written)
    if all(keys):
        return written, keys
    words: list[str] = []
    for word, key in zip(written, keys, strict=True):
        if key:
            words.append(word)
        elif words:
            words[-1] += word
    return words, list(filter(None, keys))


def _stretches(page_keys: list[str], quote_keys: list[str]) -> list[tuple[str, int, int, int, int]]:
    """Stretches that agree and stretches that differ, in turn."""
    stretches: list[tuple[str, int, int, int, int]] = []
    for tag, page_start, page_end, quote_start, quote_end in Levenshtein.opcodes(page_keys, quote_keys).as_list():
        if tag != "equal" and stretches and stretches[-1][0] != "equal":
            _, page_start, _, quote_start, _ = stretches.pop()
        stretches.append((tag, page_start, page_end, quote_start, quote_end))
    return stretches


class _Miss:
    """A quote compared with the closest passages: piece by piece if each piece is long enough, or else whole."""

    def __init__(self, variant: QuoteVariant, index: PageIndex) -> None:
        self.index, self.pieces = index, variant.pieces
        self.negation = omitted_negation(place_in_order(self.pieces, index, mind_negations=False) or (), index)
        stand_alone = not any(piece.is_short and not piece.is_stub for piece in self.pieces)
        by_piece = stand_alone and not self.negation and 0 < len(self.pieces) <= _MOST_PIECES_COMPARED
        self.parts: Sequence[Piece] = self.pieces if by_piece else [variant.whole]
        self.nearest = [_closest(part.loose, index) for part in self.parts]
        if len(self.parts) > 1:  # a chance likeness to one piece would only blur what the others show
            self.nearest = [
                it if it and _is_close(it, part) else None for it, part in zip(self.nearest, self.parts, strict=True)
            ]
        self.found: list[ClosestPassage] = list(filter(None, self.nearest))
        matched = sum(near.matched_words for near in self.found)
        words = sum(part.loose.count(" ") + 1 for part in self.parts)
        self.fraction = matched / max(words, matched + 1)  # something is amiss even if every word is there

    @cached_property
    def changes(self) -> list[WordChange]:
        changes: list[WordChange] = []
        for part, near in zip(self.parts, self.nearest, strict=True):
            passage = one_line(self.index.text, self.index.span_of(near.hit)) if near else ""
            diff = _word_diff(passage, one_line(part.text, (0, len(part.text))))
            if part.cut and diff and diff[-1][0].casefold().startswith(diff[-1][1].casefold() or "\0"):
                diff[-1] = diff[-1][0], diff[-1][0]
            changes += [("…", "…"), *diff] if changes else diff
        return changes

    @cached_property
    def has_every_piece(self) -> bool:
        return len(self.pieces) > 1 and all(any(places(piece, self.index)) for piece in self.pieces)

    @cached_property
    def changed_meaning(self) -> str | None:
        """How a part misleads whose words are all on the page."""
        for part in self.parts:
            hit = next(self.index.find_all(part.loose, open_end=part.cut), None) if part.loose else None
            if hit and not any(places(part, self.index)) and (change := change_of_meaning(part, self.index, hit)):
                return change
        return None

    @property
    def is_beyond_chance(self) -> bool:
        """Whether more matches than the "one of the" that any two texts share."""
        longest = max((near.longest_run_words for near in self.found), default=0)
        return longest >= 4 or (longest >= 3 and self.fraction >= _HALF / 2)


def _is_close(near: ClosestPassage, piece: Piece) -> bool:
    return near.longest_run_words >= 4 or near.matched_words >= _HALF * len(piece.loose.split())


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
        "meaning_changed",
        Outcome.ALTERED,
        lambda miss: miss.fraction >= _HALF and miss.changed_meaning is not None,
        lambda miss: miss.changed_meaning or "",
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
        lambda miss: _describe(miss.changes) or "the quote parts or changes a number or a compound of the page",
    ),
    MissRule(
        "under_half",
        Outcome.MOSTLY_MISSING,
        lambda miss: miss.is_beyond_chance,
        lambda miss: f"only {int(miss.fraction * 100)}% of the quote is in the closest passage",
    ),
    MissRule("chance_only", Outcome.MISSING, lambda miss: True, lambda miss: "nothing on the page is like the quote"),
)


def grade_miss(variant: QuoteVariant, index: PageIndex) -> tuple[Finding, list[Span]]:
    """The finding for a quote that is not on the page, and the spans of the closest passages."""
    miss = _Miss(variant, index)
    rule = next(rule for rule in MISS_RULES if rule.applies(miss))
    finding = Finding(
        Verdict.NOT_ON_PAGE,
        rule.outcome,
        rule.id,
        match_fraction=round(miss.fraction, 4),
        diff=json.dumps(miss.changes, ensure_ascii=False) if miss.found else None,
        note=rule.note(miss),
    )
    return finding, [index.span_of(near.hit) for near in miss.found]


def grade_snippet(missed: Sequence[str], found_words: float, index: PageIndex) -> tuple[Finding, list[Span]]:
    """The finding for a snippet with passages that are not on the page. It shows the first, and counts them all."""
    graded = [grade_miss(variant_of(passage, False), index) for passage in missed[:_MOST_PIECES_COMPARED]]
    words = list(map(word_count, missed))
    matched = found_words + sum((each.match_fraction or 0) * n for (each, _), n in zip(graded, words, strict=False))
    fraction = matched / max(found_words + sum(words), matched + 1)
    is_chance = not found_words and all(each.outcome == Outcome.MISSING for each, _ in graded)
    outcome = Outcome.MISSING if is_chance else Outcome.ALTERED if fraction >= _HALF else Outcome.MOSTLY_MISSING
    first, spans = graded[0]
    note = f"in the passage “{_clip(one_line(missed[0], (0, len(missed[0]))))}”: {first.note}"
    return replace(
        first, outcome=outcome, rule="passage_not_found", match_fraction=round(fraction, 4), note=note
    ), spans
