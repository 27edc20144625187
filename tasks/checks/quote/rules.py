"""The ordered table of rules by which a quote is on its page. The first that finds it decides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from citewatch.schemas.pages import Span
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.checks.quote.elisions import place_in_order
from citewatch.tasks.checks.quote.forms import squeezed, strict_form
from citewatch.tasks.checks.quote.inserts import Abridged, Junction, junctions_of, left_out
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.pdf_flow import Block, blocks_of, interruptions
from citewatch.tasks.checks.quote.places import places
from citewatch.tasks.checks.quote.quotes import OMISSION, Piece, Reading
from citewatch.tasks.checks.quote.spacing import spaced_as_on_page

Spans = Sequence[Span]  # in the page's text, one for each piece; empty if the quote was not found

_PUNCTUATION_CHARS = 12  # how far beyond its words a quote's own punctuation may reach


class SearchedPage(PageIndex):
    """What the rules work out once for all the quotes of a page."""

    @cached_property
    def junctions(self) -> list[Junction]:
        return junctions_of(self.page.visible)

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_of(self.text)


@dataclass(frozen=True, slots=True)
class Search:
    index: SearchedPage
    readings: Sequence[Reading]
    stands_whole: bool  # in the loose form

    @property
    def plainest_pieces(self) -> Sequence[Piece]:
        return self.readings[-1].pieces or [self.readings[-1].whole]


@dataclass(frozen=True, slots=True)
class Rule:
    id: str
    outcome: Outcome
    find: Callable[[Search], Spans]


@dataclass(frozen=True, slots=True)
class Match:
    rule: str
    outcome: Outcome
    spans: Spans


def first_match(search: Search) -> Match | None:
    for rule in RULES:
        if spans := rule.find(search):
            is_elided = rule.outcome is not Outcome.VERBATIM and _omits(search, spans)
            return Match(rule.id, Outcome.ELIDED if is_elided else rule.outcome, spans)
    return None


def _omits(search: Search, spans: Spans) -> bool:
    """An ellipsis that the page has too is text."""
    marks = len(OMISSION.findall(search.readings[-1].whole.text))
    return len(spans) > 1 or (marks > 0 and marks > len(OMISSION.findall(_with_punctuation(search.index, spans[0]))))


def _with_punctuation(index: PageIndex, span: Span, chars: int = _PUNCTUATION_CHARS) -> str:
    return index.text[max(span[0] - chars, 0) : span[1] + chars]


def _strict_form_equal(search: Search) -> Spans:
    if not search.stands_whole:
        return ()
    index, strict = search.index, strict_form(search.readings[0].whole.text)
    for span in map(index.span_of, places(search.readings[0].whole, index)):
        if strict in strict_form(_with_punctuation(index, span, _PUNCTUATION_CHARS * 4)):
            return [span]
    return ()


def _loose_form_equal(search: Search) -> Spans:
    return _whole(search.readings[0].whole, search.index) if search.stands_whole else ()


def _markup_removed(search: Search) -> Spans:
    return next(filter(None, (_whole(reading.whole, search.index) for reading in search.readings[1:])), ())


def _pieces_in_order(search: Search) -> Spans:
    return next(filter(None, (_in_order(reading.pieces, search.index) for reading in search.readings)), ())


def _spacing_differs(search: Search) -> Spans:
    return _however_spaced(search.readings, search.index)


def _insert_passed_over(search: Search) -> Spans:
    return _without(_inserts_left_out(search), search)


def _pdf_flow_followed(search: Search) -> Spans:
    if not search.index.is_pdf:
        return ()
    between = interruptions(search.index.blocks, search.plainest_pieces)
    return _without([*between, *_inserts_left_out(search)], search) if between else ()


RULES = (
    Rule("strict_form", Outcome.VERBATIM, _strict_form_equal),
    Rule("loose_form", Outcome.REFORMATTED, _loose_form_equal),
    Rule("markup_removed", Outcome.REFORMATTED, _markup_removed),
    Rule("pieces_in_order", Outcome.ELIDED, _pieces_in_order),
    Rule("spacing", Outcome.REFORMATTED, _spacing_differs),
    Rule("insert_passed_over", Outcome.SPLIT, _insert_passed_over),
    Rule("pdf_flow", Outcome.SPLIT, _pdf_flow_followed),
)


def _whole(piece: Piece, index: PageIndex) -> Spans:
    hit = next(places(piece, index), None)
    return [index.span_of(hit)] if hit else ()


def _in_order(pieces: Sequence[Piece], index: PageIndex) -> Spans:
    return [index.span_of(hit) for hit in place_in_order(pieces, index) or ()]


def _however_spaced(readings: Sequence[Reading], index: PageIndex) -> Spans:
    for reading in readings:
        if not all(squeezed(piece.loose) in index.squeezed for piece in reading.pieces or [reading.whole]):
            continue
        spans = _whole(spaced_as_on_page(reading.whole, index), index)
        if spans := spans or _in_order([spaced_as_on_page(piece, index) for piece in reading.pieces], index):
            return spans
    return ()


def _inserts_left_out(search: Search) -> list[Span]:
    return left_out(search.index.junctions, search.plainest_pieces, search.index.text)


def _without(removed: Spans, search: Search) -> Spans:
    if not removed:
        return ()
    abridged = Abridged(search.index.page, removed)
    return [abridged.original(span) for span in _however_spaced(search.readings, PageIndex(abridged.page))]
