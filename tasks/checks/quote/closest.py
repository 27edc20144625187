"""The passage of a page that is most like a quote. Similarity grades a failure; it never confirms."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, islice

from rapidfuzz.distance import LCSseq

from citewatch.schemas.pages import Span
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.words import word_count

_MOST_ANCHORS = 12
_MOST_HITS_PER_ANCHOR = 12
_SLACK_CHARS = 40
_STRAY_WORDS = 3  # a lone word this much out of step with the others is a chance match


@dataclass(frozen=True, slots=True)
class Likeness:
    hit: Span
    matched_words: int
    longest_run_words: float


def closest(loose: str, index: PageIndex) -> Likeness | None:
    """None if the page has nothing at all of the quote."""
    words = loose.split()
    if not words:
        return None
    if exact := next(index.find_all(loose), None):
        return Likeness(exact, len(words), word_count(loose))
    for run in (3, 2, 1):
        if (start := _likeliest_start(words, run, index)) is not None:
            return _align(words, start, len(loose), index)
    return None


def _likeliest_start(words: list[str], run: int, index: PageIndex) -> int | None:
    """Runs of the quote's words vote for the place at which it would begin. Rare and long runs count for more."""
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


def _align(words: list[str], start: int, length: int, index: PageIndex) -> Likeness | None:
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
    return Likeness(
        (hit_start, hit_start + len(" ".join(passage))),
        LCSseq.similarity(words, passage),
        word_count(" ".join(words[at : at + size])),
    )


def _is_stray(run: tuple[int, int, int], neighbour: tuple[int, int, int]) -> bool:
    out_of_step = abs((run[1] - run[0]) - (neighbour[1] - neighbour[0]))
    return run[2] <= 2 and run[2] <= neighbour[2] and out_of_step >= _STRAY_WORDS * run[2]
