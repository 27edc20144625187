"""Finds a search provider's snippet: passages of a page, joined in any order and often with no mark."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from citewatch.schemas.pages import Span
from citewatch.tasks.checks.quote.forms import loose_form, squeezed
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.quotes import CLAUSE_EDGE, LINE_EDGE, MIN_PIECE_WORDS, OMISSION, PROVIDER_CUT_CHARS
from citewatch.tasks.checks.quote.words import WRITTEN_WORD, has_negation, word_count

Find = Callable[[str], Sequence[Span]]  # the places of a passage by the rules for quotes; empty if it has none

_PROVIDER_LABELS = re.compile(
    r"(?m)^(?:Title|Description|Content|Summary|Markdown Content): |^(?:URL|URL Source|Published Time): \S+$"
    r"|\A(?:[A-Z][a-z]{2,8}\.? \d{1,2}, \d{4}|\d{1,2}\.? \w{3,9}\.? \d{4}|\d+ \w+ ago) (?:[—–·-]|\.\.\.) "
)
_PASSAGE_END = re.compile(
    r"""(?<=[.!?؟।])["”’')]*\s+(?![a-z|])|(?<=[^\W\dA-Z]{2}[.!?])(?=[A-ZÀ-ÞА-Я])|(?<=[。！？])"""
    rf"|\n\s*\n|\n(?![ \t]*[a-z])|\s#{{1,6}} |\s•\s|(?={LINE_EDGE})"
)
_SENTENCE_END = re.compile(r"[\n.!?:。！？\]]")
_NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "a", "non", "dis", "des", "anti", "не")
_MOST_PASSAGES = 400
_MOST_JOINED = 4
_MOST_CUTS_TRIED = 40
_BRIEF_GAP_CHARS = 30


@dataclass(slots=True)
class SnippetSearch:
    """The passages of a snippet that the page has, and those that it has not."""

    spans: list[Span] = field(default_factory=list)
    found_words: float = 0
    missed: list[str] = field(default_factory=list)


def find_passages(snippet: str, index: PageIndex, find: Find) -> SnippetSearch:
    """Looks for each sentence, line or marked passage on its own."""
    search = SnippetSearch()
    stretches = OMISSION.split(_PROVIDER_LABELS.sub("", snippet))
    finder = _Finder(index, find)
    for n, stretch in enumerate(stretches):
        passages = [passage for passage in _PASSAGE_END.split(stretch) if loose_form(passage)]
        if not passages:
            continue
        if n or passages[0][0].islower():
            passages[0] = _with_whole_first_word(passages[0], index)
        may_be_cut = n + 1 < len(stretches) or len(snippet) >= PROVIDER_CUT_CHARS
        if may_be_cut and passages[-1].rstrip()[-1].isalpha():
            passages[-1] = f"{passages[-1].rstrip()}..."
        first = len(search.spans)
        finder.add(passages, search, is_fragment=len(stretches) > 1 and len(passages) == 1)
        search.missed += _dropping_words(search.spans[first:], index, bool)
    if not search.missed:
        search.missed += _dropping_words(search.spans, index, lambda gap: has_negation(gap, index.page.language))
    return search


def _dropping_words(spans: Sequence[Span], index: PageIndex, matter: Callable[[str], bool]) -> Iterator[str]:
    """Neighbouring passages between which a few words that matter are missing from the second one's sentence."""
    for before, after in pairwise(spans):
        if 0 < after[0] - before[1] <= _BRIEF_GAP_CHARS:
            opening = _SENTENCE_END.split(index.text[before[1] : after[0]])[-1]
            if matter(loose_form(opening)) and any(map(str.isalpha, opening)):
                yield f"{index.text[slice(*before)]} {index.text[slice(*after)]}"


def _with_whole_first_word(passage: str, index: PageIndex) -> str:
    """The passage with the letters that a provider's cut took from its first word."""
    loose = loose_form(passage)
    at = index.loose.find(loose) if loose[0].isalpha() and f" {loose}" not in index.loose else -1
    lost = index.loose[index.loose.rfind(" ", 0, at) + 1 : at] if at > 0 else ""
    return lost + passage.lstrip() if lost.isalpha() and lost not in _NEGATING_PREFIXES else passage


class _Finder:
    def __init__(self, index: PageIndex, find: Find) -> None:
        self._index, self._find = index, find
        self._passages_left, self._cuts_left = _MOST_PASSAGES, _MOST_CUTS_TRIED

    def add(self, passages: Sequence[str], search: SnippetSearch, *, is_fragment: bool) -> None:
        n = 0
        while n < len(passages):
            self._passages_left -= 1
            count, spans = self._next(passages, n, is_fragment) if self._passages_left >= 0 else (1, ())
            if spans:
                search.spans += spans
                search.found_words += sum(map(word_count, passages[n : n + count]))
            else:
                search.missed.append(passages[n])
            n += count

    def _next(self, passages: Sequence[str], n: int, is_fragment: bool) -> tuple[int, Sequence[Span]]:
        """Finds passage `n`. A short one, such as "Dr." or a table's cell, is first sought with its neighbours."""
        passage = passages[n]
        if word_count(passage) >= MIN_PIECE_WORDS:
            return 1, self._find(passage) or self._parted(passage)
        for count in range(2, min(_MOST_JOINED, len(passages) - n) + 1):
            if word_count(joined := " ".join(passages[n : n + count])) >= MIN_PIECE_WORDS:
                if spans := self._find(joined):
                    return count, spans
                break
        if n and (
            spans := self._find(" ".join(passages[max(n - 2, 0) : n + 1]))
            or self._find(" ".join(passages[n - 1 : n + 1]))
        ):
            return 1, spans[-1:]
        loose = loose_form(passage)
        if is_fragment and squeezed(loose).isalpha() and not has_negation(loose, self._index.page.language):
            return 1, self._find(passage)
        return 1, self._heading(passage)

    def _heading(self, words: str) -> Sequence[Span]:
        """A word or two stand alone only as a whole sentence or line, and a bare figure never does."""
        is_figure = not loose_form(words)[:1].isalpha()
        return () if is_figure else self._find(f"{CLAUSE_EDGE}{words.removesuffix('...')}{CLAUSE_EDGE}")

    def _parted(self, passage: str) -> Sequence[Span]:
        """Parts passages that were joined with no mark: the first ends a line of the page, the next begins a clause."""
        if passage.count("|") > 1:  # the cells of a row belong together
            return ()
        cuts = []
        for word in WRITTEN_WORD.finditer(passage):
            if squeezed(loose_form(passage[: word.end()])) not in self._index.squeezed:
                break
            cuts.append(word.end())
        for cut in reversed(cuts):
            first, rest = passage[:cut], passage[cut:]
            if word_count(rest) < MIN_PIECE_WORDS or not loose_form(first) or not self._ends_a_line(first):
                continue
            if (cuts_left := self._cuts_left) <= 0:
                break
            self._cuts_left = cuts_left - 1
            is_short = word_count(first) < MIN_PIECE_WORDS
            spans = self._heading(first + LINE_EDGE) if is_short else self._find(first + LINE_EDGE)
            if spans and (others := self._find(CLAUSE_EDGE + rest) or self._parted(CLAUSE_EDGE + rest)):
                return [*spans, *others]
        return ()

    def _ends_a_line(self, words: str) -> bool:
        """A quick test, before the full search."""
        last = loose_form(words).rpartition(" ")[2]
        return last in self._index.last_words
