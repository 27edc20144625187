"""A page's text in both normal forms, and the mapping from them back to the page's own words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from citewatch.schemas.pages import Format, Page, Span
from citewatch.tasks.checks.quote.forms import UNSPACED, loose_forms, squeezed, strict_form, strict_forms
from citewatch.tasks.checks.quote.words import WRITTEN_WORD

# Segments end between words, so their loose forms add up to the page's. Only those around a hit are mapped by word.
_SEGMENT = re.compile(rf".{{1,120}}[^\s{UNSPACED}]*", re.DOTALL)


class PageIndex:
    """Spans named `hit` are in `loose`, which has a space at both ends; all others are in `text`."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.text = page.visible.text
        self.is_pdf = page.format is Format.PDF
        self._segments: list[str] = _SEGMENT.findall(self.text) or [""]
        forms = loose_forms(self._segments)
        self.loose = f" {' '.join(filter(None, forms))} "
        self._text_starts = list(accumulate(map(len, self._segments), initial=0))
        self._loose_starts = _starts(forms, 1)
        self._mapped: dict[int, tuple[list[re.Match[str]], list[int]]] = {}

    @cached_property
    def _strict_segments(self) -> list[str]:
        return strict_forms(self._segments)

    @property
    def strict(self) -> str:
        return "".join(self._strict_segments)

    def strict_offset(self, offset: int) -> int:
        """The offset in `strict` of an offset in `text`."""
        segment = bisect_right(self._text_starts, offset) - 1
        rest = self.text[self._text_starts[segment] : offset]
        return sum(map(len, self._strict_segments[:segment])) + len(strict_form(rest))

    @cached_property
    def squeezed(self) -> str:
        return squeezed(self.loose)

    @cached_property
    def last_words(self) -> set[str]:
        """The last word of each line, in the loose form."""
        return {form.rpartition(" ")[2] for form in loose_forms([line[-60:] for line in self.text.split("\n")])}

    def find_all(self, loose: str, start: int = 0, end: int | None = None, *, open_end: bool = False) -> Iterator[Span]:
        """Hits of whole words between two offsets. With `open_end` the last word may go on."""
        needle = f" {loose}" if open_end else f" {loose} "
        at = self.loose.find(needle, max(start - 1, 0), end)
        while at >= 0:
            yield at + 1, at + 1 + len(loose)
            at = self.loose.find(needle, at + 1, end)

    def span_of(self, hit: Span) -> Span:
        """The written words that a hit touches."""
        return self._word_at(hit[0]).start(), self._word_at(hit[1] - 1).end()

    def text_of(self, hit: Span) -> str:
        start, end = self.span_of(hit)
        return self.text[start:end]

    def seams_in(self, span: Span) -> tuple[int, ...]:
        seams = self.page.visible.seams
        return seams[bisect_right(seams, span[0]) : bisect_left(seams, span[1])]

    def _word_at(self, loose_offset: int) -> re.Match[str]:
        segment = bisect_right(self._loose_starts, loose_offset) - 1
        if segment not in self._mapped:
            words = list(WRITTEN_WORD.finditer(self.text, *self._text_starts[segment : segment + 2]))
            forms = loose_forms([word[0] for word in words])
            self._mapped[segment] = words, _starts(forms, self._loose_starts[segment])
        words, starts = self._mapped[segment]
        return words[min(bisect_right(starts, loose_offset), len(words)) - 1]


def _starts(forms: list[str], first: int) -> list[int]:
    """Where each form begins once those that are not empty are joined by spaces."""
    return list(accumulate([len(form) + 1 if form else 0 for form in forms], initial=first))
