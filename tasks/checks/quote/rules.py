"""The ordered table of rules by which a quote is on its page. The first that finds it decides."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from citewatch.schemas.pages import Span
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.checks.quote.elisions import place_in_order
from citewatch.tasks.checks.quote.forms import squeezed
from citewatch.tasks.checks.quote.inserts import (
    Abridged,
    InsertInContext,
    PdfBlock,
    blocks_of,
    ends_in_an_old_price,
    inserts_in_context,
    interruptions,
    left_out,
    may_be_interrupted,
    may_skip_stretches,
    place_in_first_reading,
    stretches_of,
)
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.places import MOST_HITS_TRIED, keeps_meaning, places, spaced_as_on_page
from citewatch.tasks.checks.quote.quotes import OMISSION, Piece, QuoteVariant
from citewatch.tasks.checks.quote.respellings import Typeset, respellings
from citewatch.tasks.checks.quote.translations import PageLanguages

PieceSpans = Sequence[Span]  # in the page's text, one for each piece; empty if the quote was not found

_PUNCTUATION_CHARS = 12  # how far beyond its words a quote's own punctuation may reach
_STRICT_SLACK_CHARS = 48  # the loose hit begins with a written word, the strict one wherever the quote does


class SearchedPage(PageIndex):
    """A page's index, with what the rules work out once for all its quotes."""

    @cached_property
    def inserts(self) -> list[InsertInContext]:
        return inserts_in_context(self.page.visible, self.page.language)

    @cached_property
    def stretches(self) -> list[str]:
        return stretches_of(self.page.visible)

    @cached_property
    def second_readings(self) -> list["SearchedPage"]:
        return [SearchedPage(replace(self.page, visible=visible)) for visible in self.page.visible.second_readings()]

    @cached_property
    def blocks(self) -> list[PdfBlock]:
        return blocks_of(self.text)

    @cached_property
    def typeset(self) -> list[tuple[Typeset, "SearchedPage"]]:
        """The page with its formulas set, if it has any: with spaces between their letters, and without."""
        if (spaced := Typeset(self.page, spaced=True)).page is self.page:
            return []
        pages = {each.page.visible.text: each for each in (spaced, Typeset(self.page, spaced=False))}
        return [(each, SearchedPage(each.page)) for text, each in pages.items() if text != self.text]

    @cached_property
    def with_head(self) -> "SearchedPage":
        """The page with its title and description after its text, as search engines read it."""
        text = "\n".join(filter(None, (self.text, self.page.title, self.page.description)))
        return SearchedPage(replace(self.page, visible=replace(self.page.visible, text=text)))

    @cached_property
    def languages(self) -> PageLanguages:
        return PageLanguages(self.page)


class Positions(NamedTuple):
    """Where DuckDB found a whole quote, as offsets in each form of the page."""

    loose: Sequence[int]
    strict: Sequence[int]


@dataclass(frozen=True, slots=True)
class QuoteSearch:
    """A quote and the page on which it is sought."""

    index: SearchedPage
    variants: Sequence[QuoteVariant]
    positions: Sequence[Positions]  # one for each variant

    @classmethod
    def of(cls, index: SearchedPage, variants: Sequence[QuoteVariant]) -> "QuoteSearch":
        """A search for a part or another spelling of a quote, which DuckDB has not seen."""
        hits = (
            islice(index.find_all(each.whole.loose), MOST_HITS_TRIED if each.whole.loose else 0) for each in variants
        )
        return cls(index, variants, [Positions([start for start, _ in found], ()) for found in hits])

    @property
    def plainest_pieces(self) -> Sequence[Piece]:
        return self.variants[-1].pieces or [self.variants[-1].whole]


@dataclass(frozen=True, slots=True)
class MatchRule:
    id: str
    outcome: Outcome
    find: Callable[[QuoteSearch], PieceSpans]


@dataclass(frozen=True, slots=True)
class QuoteMatch:
    rule: str
    outcome: Outcome
    spans: PieceSpans


def first_match(search: QuoteSearch) -> QuoteMatch | None:
    for rule in RULES:
        if spans := rule.find(search):
            is_elided = rule.outcome is not Outcome.VERBATIM and _omits(search, spans)
            return QuoteMatch(rule.id, Outcome.ELIDED if is_elided else rule.outcome, spans)
    return None


def _omits(search: QuoteSearch, spans: PieceSpans) -> bool:
    """Whether the quote marks an omission. An ellipsis that the page has too is no omission."""
    marks = len(OMISSION.findall(search.variants[-1].whole.text))
    return len(spans) > 1 or (marks > 0 and marks > len(OMISSION.findall(_with_punctuation(search.index, spans[0]))))


def _with_punctuation(index: PageIndex, span: Span) -> str:
    return index.text[max(span[0] - _PUNCTUATION_CHARS, 0) : span[1] + _PUNCTUATION_CHARS]


def _matched_spans(search: QuoteSearch, variant: int) -> Iterator[Span]:
    """DuckDB's hits in the loose form, less those that would change the meaning."""
    whole = search.variants[variant].whole
    hits = ((start, start + len(whole.loose)) for start in search.positions[variant].loose)
    return (search.index.span_of(hit) for hit in hits if keeps_meaning(whole, search.index, hit))


def _strict_form_equal(search: QuoteSearch) -> PieceSpans:
    """The strict form has no word edges, so its hit counts only at the place of a hit in the loose form."""
    if strict := search.positions[0].strict:
        for span in _matched_spans(search, 0):
            start, end = map(search.index.strict_offset, span)
            if any(abs(start - at) <= min(_STRICT_SLACK_CHARS, (end - start) // 2) for at in strict):
                return [span]
    return ()


def _loose_form_equal(search: QuoteSearch) -> PieceSpans:
    return list(islice(_matched_spans(search, 0), 1))


def _markup_removed(search: QuoteSearch) -> PieceSpans:
    return next(([span] for n in range(1, len(search.variants)) for span in _matched_spans(search, n)), ())


def _pieces_in_order(search: QuoteSearch) -> PieceSpans:
    return next(filter(None, (_in_order(variant.pieces, search.index) for variant in search.variants)), ())


def _spacing_differs(search: QuoteSearch) -> PieceSpans:
    return _however_spaced(search.variants, search.index)


def _insert_passed_over(search: QuoteSearch) -> PieceSpans:
    index, pieces = search.index, (variant.pieces or [variant.whole] for variant in search.variants)
    if not any(may_be_interrupted(it, index) and may_skip_stretches(it, index.stretches, index) for it in pieces):
        return ()
    spans = _without(_inserts_left_out(search), search)
    return spans if spans or search.index.is_pdf else _in_second_readings(search)


def _pdf_flow_followed(search: QuoteSearch) -> PieceSpans:
    return (_across_blocks(search) or _in_second_readings(search)) if search.index.is_pdf else ()


def _in_second_readings(search: QuoteSearch) -> PieceSpans:
    for index in search.index.second_readings:
        again = replace(search, index=index)
        spans = _however_spaced(search.variants, index) or _without(_inserts_left_out(again), again)
        spans = spans or (_across_blocks(again) if index.is_pdf else ())
        if spans and not any(ends_in_an_old_price(span, index.page.visible) for span in spans):
            return [place_in_first_reading(span, index.text, search.index.text) for span in spans]
    return ()


def _across_blocks(search: QuoteSearch) -> PieceSpans:
    between = interruptions(search.index.blocks, search.plainest_pieces)
    return _without([*between, *_inserts_left_out(search)], search) if between else ()


def _respelled(search: QuoteSearch) -> PieceSpans:
    variants = respellings(search.variants, search.index)
    return next(filter(None, (_as_spelled(QuoteSearch.of(search.index, [variant])) for variant in variants)), ())


def _page_typeset(search: QuoteSearch) -> PieceSpans:
    for typeset, index in search.index.typeset:
        again = QuoteSearch.of(index, search.variants)
        if spans := _as_spelled(again) or _respelled(again):
            return list(map(typeset.original, spans))
    return ()


def _as_spelled(search: QuoteSearch) -> PieceSpans:
    finders = (rule.find for rule in RULES if rule.find not in (_respelled, _page_typeset))
    return next(filter(None, (find(search) for find in finders)), ())


RULES = (
    MatchRule("strict_form", Outcome.VERBATIM, _strict_form_equal),
    MatchRule("loose_form", Outcome.REFORMATTED, _loose_form_equal),
    MatchRule("markup_removed", Outcome.REFORMATTED, _markup_removed),
    MatchRule("pieces_in_order", Outcome.ELIDED, _pieces_in_order),
    MatchRule("spacing", Outcome.REFORMATTED, _spacing_differs),
    MatchRule("insert_passed_over", Outcome.SPLIT, _insert_passed_over),
    MatchRule("pdf_flow", Outcome.SPLIT, _pdf_flow_followed),
    MatchRule("respelled", Outcome.REFORMATTED, _respelled),
    MatchRule("page_typeset", Outcome.REFORMATTED, _page_typeset),
)


def _whole(piece: Piece, index: PageIndex) -> PieceSpans:
    hit = next(places(piece, index), None)
    return [index.span_of(hit)] if hit else ()


def _in_order(pieces: Sequence[Piece], index: PageIndex) -> PieceSpans:
    return [index.span_of(hit) for hit in place_in_order(pieces, index) or ()]


def _however_spaced(variants: Sequence[QuoteVariant], index: PageIndex) -> PieceSpans:
    for variant in variants:
        if not all(squeezed(piece.loose) in index.squeezed for piece in variant.pieces or [variant.whole]):
            continue
        spans = _whole(spaced_as_on_page(variant.whole, index), index)
        if spans := spans or _in_order([spaced_as_on_page(piece, index) for piece in variant.pieces], index):
            return spans
    return ()


def _inserts_left_out(search: QuoteSearch) -> list[Span]:
    return left_out(search.index.inserts, search.plainest_pieces, search.index.text)


def _without(removed: PieceSpans, search: QuoteSearch) -> PieceSpans:
    if not removed:
        return ()
    abridged = Abridged(search.index.page, removed)
    return [abridged.original(span) for span in _however_spaced(search.variants, PageIndex(abridged.page))]
