"""Finds what the cited pages say about a claim. Every judge starts from this."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from citewatch.schemas.pages import Page, VisibleText
from citewatch.tasks.checks.quote.translations import PageLanguages
from citewatch.tasks.checks.support.terms import NEGATION, Detail, details_of, terms_of
from citewatch.tasks.read.language import language_of

PIECES_JOINED_BY = " … "

_MOST_SENTENCES = 3
_LONGEST_SENTENCE_CHARS = 700
_SENTENCE_END = re.compile(
    r"\n|(?<=[。！？])|(?<=[.!?।؟])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z][a-z]{2}\.) (?![a-z\d])"
)
_PIECE = re.compile(rf"\S.{{0,{_LONGEST_SENTENCE_CHARS}}}(?=\s|$)|\S{{1,{_LONGEST_SENTENCE_CHARS}}}")
_MOST_DETAILS_NAMED = 6
_LANGUAGE_SAMPLE_CHARS = 3000


class PageSentence(NamedTuple):
    page: int  # among the claim's pages
    position: int  # on that page
    text: str
    shared: frozenset[str]  # the claim's terms that it has


class Opinion(NamedTuple):
    """What a judge makes of the evidence."""

    is_supported: bool
    score: float
    passages: Sequence[str | None] = ()  # one for each page, if the judge chose its own
    note: str | None = None
    calls: int = 0  # to an API, with retries
    failure: str | None = None  # why those calls brought no answer


@dataclass(frozen=True)
class ClaimEvidence:
    """A claim and the texts of its readable pages."""

    claim: str
    texts: Sequence[str]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms_of(self.claim))

    @cached_property
    def language(self) -> str | None:
        return language_of(self.claim)

    @cached_property
    def sentences(self) -> list[PageSentence]:
        return [
            PageSentence(page, position, sentence, self.terms & terms)
            for page, text in enumerate(self.texts)
            for position, (sentence, terms) in enumerate(_sentences_of(text))
        ]

    @cached_property
    def found(self) -> frozenset[str]:
        """The claim's terms that are anywhere on its pages."""
        return frozenset().union(*(sentence.shared for sentence in self.sentences))

    @cached_property
    def missing(self) -> list[Detail]:
        details: dict[str, Detail] = {}
        for detail in details_of(self.claim, self.language):
            details.setdefault(detail.term, detail)
        return [detail for term, detail in details.items() if term not in self.found]

    @cached_property
    def best(self) -> list[PageSentence]:
        """The few sentences that together have most of the claim's terms, the best first."""
        return _covering(self.sentences, _MOST_SENTENCES + len(self.texts) - 1)

    def passage(self, page: int) -> str | None:
        """That page's share of the best sentences, or else its own best."""
        chosen = [sentence for sentence in self.best if sentence.page == page]
        chosen = chosen or _covering([sentence for sentence in self.sentences if sentence.page == page], 1)
        return PIECES_JOINED_BY.join(sentence.text for sentence in sorted(chosen)) or None

    def excerpt(self, most_chars: int) -> list[PageSentence]:
        """For a model: the best sentences, then the next best and those around them, in the pages' order."""
        at = {sentence[:2]: sentence for sentence in self.sentences}
        ranked = sorted(self.sentences, key=lambda sentence: -len(sentence.shared))

        def around(sentences: list[PageSentence]) -> Iterator[PageSentence]:
            places = ((each.page, each.position + step) for each in sentences for step in (0, -1, 1))
            return (at[place] for place in places if place in at)

        chosen: list[PageSentence] = []
        for sentence in dict.fromkeys([*self.best, *ranked[:_MOST_SENTENCES], *around(self.best), *around(ranked)]):
            most_chars -= len(sentence.text) + 1
            if most_chars < 0 and chosen:
                break
            chosen.append(sentence)
        return sorted(chosen)

    @cached_property
    def pages_in_other_language(self) -> int:
        """How many pages have the claim's language neither in their closest passage nor in their middle."""
        count = 0
        for page, text in enumerate(self.texts):
            start = max(len(text) - _LANGUAGE_SAMPLE_CHARS, 0) // 2  # menus at the ends may be in any language
            sample = f"{self.passage(page) or ''}\n{text[start : start + _LANGUAGE_SAMPLE_CHARS]}"
            count += PageLanguages(Page(VisibleText(sample))).foreign_language(self.claim) is not None
        return count

    def missing_in_words(self) -> str | None:
        """As in `Nowhere on the page: the figure 47, the name Halden.`"""
        if not self.missing:
            return None
        phrases: list[str] = []
        for before, detail in zip([None, *self.missing], self.missing, strict=False):
            between = self.claim[before.start + len(before.text) : detail.start] if before else ""
            if before and before.kind == detail.kind and between in (" ", "-"):
                phrases[-1] += between + detail.text
            else:
                phrases.append(f"the {detail.kind} {detail.text}")
        named = ", ".join(phrases[:_MOST_DETAILS_NAMED])
        more = " and more" if len(phrases) > _MOST_DETAILS_NAMED else ""
        return f"Nowhere on the {'page' if len(self.texts) == 1 else 'pages'}: {named}{more}."


@lru_cache(maxsize=16)  # the claims of one page come one after another
def _sentences_of(text: str) -> list[tuple[str, set[str]]]:
    pieces = (piece.strip() for sentence in _SENTENCE_END.split(text) for piece in _PIECE.findall(sentence))
    return [(piece, terms_of(piece)) for piece in pieces]


def _covering(sentences: Sequence[PageSentence], most: int) -> list[PageSentence]:
    """Each sentence is the one that adds most terms to those before it. A negation alone earns it no place."""
    candidates = [sentence for sentence in sentences if sentence.shared]
    chosen: list[PageSentence] = []
    covered = {NEGATION}
    while candidates and len(chosen) < most:
        best = max(candidates, key=lambda each: (len(each.shared - covered), len(each.shared), -len(each.text)))
        if best.shared <= covered:
            break
        chosen.append(best)
        covered |= best.shared
    return chosen
