"""Text inside a page's sentences that a quote may leave out: footnote markers, captions, a PDF's running heads."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, pairwise

from citewatch.schemas.pages import Page, Span, VisibleText
from citewatch.tasks.checks.quote.forms import loose_form, loose_forms, loosen, squeezed
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.quotes import Piece
from citewatch.tasks.checks.quote.words import has_negation, word_count
from citewatch.tasks.read.marked_text import (
    CLOCK,
    CURRENCY_SIGNS,
    INSERT_END,
    INSERT_START,
    LINE_BREAK,
    NOTHING,
    counting_up,
)

_NOTE_NUMBERS = r"\^?\d{1,3}(?:\s?[-–,;]\s?\d{1,3})*"
_NOTE_LABELS = (
    r"[a-z]|(?:note|nb|n|fn|anm\.?|nota|注|注釈) ?\d{1,3}|\w+ needed|(?:who|when|which|why|by whom|according to whom)\?"
    r"|edit|update|sic|réf\. nécessaire|cita requerida|要出典|Beleg fehlt|senza fonte|carece de fontes|источник\?"
    rf"|(?:[Pp](?:age|g|ág)?|S|Seite)\.? ?\d{{1,4}}|{CLOCK}"
)
_SOUNDS = (
    "applause|laughter|laughs|music|crosstalk|cheers|beifall|applaus|heiterkeit|musik"
    "|applaudissements|rires|musique|aplausos|risas|música"
)
_AUTHOR = r"[A-ZÀ-ÞА-Я][^\W\d]+(?:[-'’][^\W\d]+)?"
_NO_AUTHOR = (
    "(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)|January|February|March|April|May|June|July|August|September"
    "|October|November|December|Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember|Spring|Summer|Autumn|Fall|Winter"
    "|In|By|Since|Until|From|Before|After|Early|Late|Mid|FY|Stand|Seit|Bis|Ab|Im|En"
)
_YEAR = r",? (?:1[5-9]|20)\d\d[a-h]?(?:[,:] ?(?:pp?\. ?|S\. ?)?\d{1,4}(?:[-–]\d{1,4})?)?"
_COAUTHORS = rf"(?: et al\.?|(?:, {_AUTHOR}){{0,3}},? (?:and|&|und|et|y) {_AUTHOR})"
_WORK = rf"(?!(?:{_NO_AUTHOR})\b){_AUTHOR}{_COAUTHORS}?{_YEAR}"
# In round brackets one name and a year could be a place and a date.
AUTHOR_YEAR = (
    rf"\[{_WORK}(?:[;,] ?{_WORK}){{0,9}}\]|\((?:{_WORK}; ){{0,9}}{_AUTHOR} et al\.?{_YEAR}(?:; {_WORK}){{0,9}}\)"
)
_RAISED = "[⁰¹²³⁴-⁹]"
_ADVERT_LABELS = (
    "Advertisement|ADVERTISEMENT|Anzeige|ANZEIGE|Werbung|Publicité|Publicidad|Publicidade|Pubblicità|Реклама"
    "|(?:Story|Article) continues below(?: advertisement)?|Continue reading(?: below| the main story)"
)


# Inserts that the text itself shows, in any format. A row is tried only if one of its hints is on the page.
_WRITTEN_INSERTS = (
    ("[", re.compile(rf"\[\s?(?:{_NOTE_NUMBERS}|{_NOTE_LABELS})\s?\]")),
    ("[(", re.compile(AUTHOR_YEAR)),
    ("[(", re.compile(rf"\[(?i:{_SOUNDS})\.?\]|\((?=[A-Z])(?i:{_SOUNDS})\.?\)")),
    # Raised digits are a note after a word, a year or punctuation, and a power after a number or a unit.
    ("¹²³⁴⁵⁶⁷⁸⁹", re.compile(rf"{_RAISED}(?:(?<=[^\W\d]{{3}}.)|(?<=[.,;:!?\"”’»].)|(?<=\b[12]\d{{3}}.)){_RAISED}*")),
    ("\n", re.compile(rf"\n(?:[-–—] ?)?(?:{_ADVERT_LABELS})(?: ?[-–—:])?(?=\n)")),
)
_ROUND_MARKER = re.compile(r"\((?<=[^\W\d] \()(\d{1,3})\)(?=[.,;])")
_TIME_STAMP = re.compile(rf"(?:^|(?<=[\[(]))({CLOCK})(?: ?[-–] ?{CLOCK})?(?![\w:])", re.MULTILINE)
_STAMP = rf"[\[(]?{CLOCK}[\])]?"
_SPEAKER = re.compile(
    rf"^(?:{_STAMP}\s)?(?:>> ?)?([^\W\d][\w.'’-]*(?: [\w.'’-]+){{0,3}})(?:(?: {_STAMP})? ?[:：](?!\d)|\s{_STAMP}$)",
    re.MULTILINE,
)
_BRIEF_WORDS = 3
_BRIEF_CHARS = 40
_PRICE_CHARS = 20
_TWO_FIGURES = re.compile(r"\d[^\w.,]{1,8}\d")
_WRITTEN_EDGE = re.compile(rf"([\[\]():：{INSERT_START}{INSERT_END}⁰¹²³⁴-⁹](?:(?<=:)\d[\d.,]*)?)")
_NOT_A_LETTER = re.compile(r"[^\w\0]+")
_WORD_CHAR = re.compile(r"\w")
_CONTEXT_CHARS = 24

InsertInContext = tuple[Span, str, str]  # an insert, the end of the word before it, and the start of the word after it

_REACH_CHARS = 10_000  # a page of footnotes, figures and tables
_AGREEING_CHARS = 16
_LINE_CHARS = 60
_MOST_BREAKS_TRIED = 64
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*$")


def may_be_interrupted(pieces: Sequence[Piece], index: PageIndex) -> bool:
    """A quick test before inserts are sought: the page has the quote's words in order."""
    at = 0
    for piece in pieces:
        if index.is_pdf or "@" in piece.text:  # only a second reading may have these words, or their order
            return True
        has_old_price = bool(_TWO_FIGURES.search(piece.text)) and _has_price(piece.text)
        for word in piece.loose.split():
            if not has_old_price or word.isalpha():
                if (at := index.squeezed.find(word, at)) < 0:
                    return False
                at += len(word)
    return True


def stretches_of(visible: VisibleText) -> list[str]:
    """The letters of an HTML page, parted wherever an insert could begin or end."""
    nodes = filter(None, map(str.strip, visible.runs.replace(LINE_BREAK, NOTHING).split(NOTHING)))
    return list(filter(None, _letters(_WRITTEN_EDGE.split(NOTHING.join(nodes)))))


def may_skip_stretches(pieces: Sequence[Piece], stretches: Sequence[str], index: PageIndex) -> bool:
    """Whether leaving out whole stretches could give the quote. If not, the costly second reading cannot either."""
    if not stretches or any("@" in piece.text for piece in pieces):
        return True
    for piece, letters in zip(pieces, _letters([piece.loose for piece in pieces]), strict=True):
        if not letters or any(letters in stretch[1:] for stretch in stretches):
            if len(pieces) == 1 and f"{piece.loose} " in index.loose:  # no insert touches it, so the fault is its own
                return False
        elif not _is_made_of(letters, stretches):
            return False
    return True


def _letters(texts: Sequence[str]) -> list[str]:
    """The letters and digits of each text, parted further at each `NOTHING`."""
    return _NOT_A_LETTER.sub("", squeezed(loosen(NOTHING.join(texts)))).split(NOTHING)


def _is_made_of(letters: str, stretches: Sequence[str]) -> bool:
    """Whether the letters are the end of one stretch, some whole ones, and the start of another, in this order."""
    reached = {0}
    opening, brief_openings = letters[:3], (letters[:1], letters[:2])
    for stretch in stretches:
        for at in [at for at in reached if letters[at] == stretch[0]]:
            if letters.startswith(stretch, at):
                reached.add(at + len(stretch))
            elif stretch.startswith(letters[at:]):
                return True
        if stretch.endswith(brief_openings):
            reached.update(len(brief) for brief in brief_openings if stretch.endswith(brief))
        start = max(len(stretch) - len(letters), 0) - 1
        while (start := stretch.find(opening, start + 1)) >= 0:
            if letters.startswith(stretch[start:]):
                reached.add(len(stretch) - start)
        if len(letters) in reached or len(reached) > _MOST_BREAKS_TRIED:
            return True
    return False


def _has_price(text: str) -> bool:
    return any(sign in text for sign in CURRENCY_SIGNS)


def inserts_in_context(visible: VisibleText, language: str | None) -> list[InsertInContext]:
    """The inserts that the reader marked and those that the text itself shows, each with the letters around it."""
    text = visible.text
    inserts = set(visible.inserts)
    for hints, pattern in _WRITTEN_INSERTS:
        if any(hint in text for hint in hints):
            inserts.update(found.span() for found in pattern.finditer(text))
    inserts.update(_transcript_labels(text))
    markers = list(_ROUND_MARKER.finditer(text))  # one alone could be an accountant's negative figure
    inserts.update(markers[n].span() for n in counting_up([marker[1] for marker in markers]))
    inserts = {span for span in inserts if not _negates_its_sentence(span, text, language)}
    spans = sorted(inserts.union(_runs(sorted(inserts), text)))
    if not spans:
        return []
    befores = loose_forms([text[max(start - _CONTEXT_CHARS, 0) : start] for start, _ in spans])
    afters = loose_forms([text[end : end + _CONTEXT_CHARS] for _, end in spans])
    return [
        (span, before.rpartition(" ")[2][-5:], after.partition(" ")[0][:3])
        for span, before, after in zip(spans, befores, afters, strict=True)
    ]


def _transcript_labels(text: str) -> Iterator[Span]:
    """Times that count up, and the label of a speaker who goes on. Another speaker's label is never passed over."""
    stamps = list(_TIME_STAMP.finditer(text))
    yield from (stamps[n].span() for n in counting_up([stamp[1] for stamp in stamps]))
    for last, label in pairwise(_SPEAKER.finditer(text)):
        if last[1] == label[1] and text[last.end() : label.start()].strip().count("\n") <= bool(stamps):
            yield label.span()


def _negates_its_sentence(span: Span, text: str, language: str | None) -> bool:
    """Whether it is a few words with a negation, other than a line of its own such as "Not for sale"."""
    start, end = span
    words = text[start:end]
    if len(words) > _BRIEF_CHARS or word_count(words) > _BRIEF_WORDS:
        return False
    is_a_line = text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", "\n")
    return not (is_a_line and words[:1].isupper() and " " in words) and has_negation(loose_form(words), language)


def place_in_first_reading(span: Span, reading: str, first: str) -> Span:
    """Where a passage of a second reading begins and ends in the page's first reading."""
    passage = reading[slice(*span)]
    if first.startswith(passage, span[0]):
        return span
    lengths = range(1, len(passage) + 1)
    opening = passage[: bisect_left(lengths, True, key=lambda length: passage[:length] not in first)]
    start = first.find(opening)
    rest = first[start : start + len(passage) + _REACH_CHARS]
    closing = passage[len(passage) - bisect_left(lengths, True, key=lambda length: passage[-length:] not in rest) :]
    return start, start + max(rest.find(closing) + len(closing), len(opening), 1)


def ends_in_an_old_price(span: Span, visible: VisibleText) -> bool:
    """Whether a match ends in a struck-out price, which a second reading has as an insert before the new one."""
    return any(
        start < span[1] <= end + 1 and _has_price(visible.text[start:end]) and end - start <= _PRICE_CHARS
        for start, end in visible.inserts
    )


def left_out(inserts: Iterable[InsertInContext], pieces: Sequence[Piece], text: str) -> list[Span]:
    """The inserts across which the quote seems to run, or which cling to its first or last word."""
    letters = [squeezed(piece.loose) for piece in pieces]
    joined, ends, starts = " ".join(letters), tuple(part[-5:] for part in letters), tuple(part[:3] for part in letters)

    def is_left_out(span: Span, before: str, after: str) -> bool:
        if before and after and (before + after in joined or any(part.endswith(before + after[0]) for part in letters)):
            return True
        clings_to_end = before and not text[span[0] - 1].isspace() and any(end.endswith(before) for end in ends)
        clings_to_start = after and text[span[1]].isalnum() and any(start.startswith(after) for start in starts)
        return bool(clings_to_end or clings_to_start)

    return [span for span, before, after in inserts if is_left_out(span, before, after)]


class Abridged:
    """A page without some of its spans."""

    def __init__(self, page: Page, spans: Iterable[Span]) -> None:
        text = page.visible.text
        removed = _runs(sorted(spans), None)
        kept = list(zip([0, *(end for _, end in removed)], [*(start for start, _ in removed), len(text)], strict=True))
        self._old_starts = [start for start, _ in kept]
        self._new_starts = list(accumulate((end - start for start, end in kept), initial=0))
        seams = set(self._new_starts[1:-1])
        for seam in page.visible.seams:
            part = bisect_right(self._old_starts, seam) - 1
            if seam < kept[part][1]:
                seams.add(seam - self._old_starts[part] + self._new_starts[part])
        abridged = "".join(text[start:end] for start, end in kept)
        self.page = replace(page, visible=VisibleText(abridged, seams=tuple(sorted(seams))))

    def original(self, span: Span) -> Span:
        first, last = bisect_right(self._new_starts, span[0]) - 1, bisect_left(self._new_starts, span[1]) - 1
        return (
            span[0] - self._new_starts[first] + self._old_starts[first],
            span[1] - self._new_starts[last] + self._old_starts[last],
        )


def _runs(spans: Sequence[Span], text: str | None) -> list[Span]:
    """Sorted spans, joined where they overlap or, given the text, where no word parts them."""
    runs: list[Span] = []
    for start, end in spans:
        if runs and (start <= runs[-1][1] or (text and not _WORD_CHAR.search(text, runs[-1][1], start))):
            runs[-1] = runs[-1][0], max(runs[-1][1], end)
        else:
            runs.append((start, end))
    return runs


@dataclass(frozen=True, slots=True)
class PdfBlock:
    span: Span
    letters: str
    breaks_off: bool  # it ends inside a sentence
    opens_sentence: bool
    goes_on: bool  # it begins inside a sentence
    loose: str


def blocks_of(text: str) -> list[PdfBlock]:
    lines = list(re.finditer(".+", text))
    forms = loose_forms([line[0] for line in lines])
    return [
        PdfBlock(
            line.span(),
            squeezed(form),
            not _SENTENCE_END.search(line[0][-8:]),
            line[0][0].isupper(),
            line[0][0].islower(),
            form,
        )
        for line, form in zip(lines, forms, strict=True)
        if form
    ]


def interruptions(blocks: Sequence[PdfBlock], pieces: Sequence[Piece]) -> list[Span]:
    """In a PDF, the text between a column that ends in mid-sentence and the block in which the quote goes on."""
    spans = []
    for piece in pieces:
        letters = squeezed(piece.loose)
        for n, at in islice(_breaks(blocks, letters), _MOST_BREAKS_TRIED):
            rest = letters[at : at + _AGREEING_CHARS]
            for m, later in enumerate(islice(blocks, n + 1, None), n + 1):
                if later.span[0] - blocks[n].span[1] > _REACH_CHARS:
                    break
                # A word or two that end some heading must not be put before a sentence that is whole without them.
                if later.letters.startswith(rest) and (at >= _AGREEING_CHARS or not later.opens_sentence):
                    if m > n + 1 and not _holds_the_sentence(blocks[n + 1 : m], later):
                        spans.append((blocks[n].span[1], later.span[0] - 1))
                    break
    return spans


def _holds_the_sentence(between: Sequence[PdfBlock], later: PdfBlock) -> bool:
    """Whether what would be passed over is the sentence itself: its negation, or a likelier end than `later`."""
    last = between[-1]
    if last.goes_on and last.breaks_off and len(last.letters) < _LINE_CHARS and has_negation(last.loose, None):
        return True
    return later.opens_sentence and any(block.goes_on and len(block.letters) >= _LINE_CHARS for block in between)


def _breaks(blocks: Sequence[PdfBlock], letters: str) -> Iterator[tuple[int, int]]:
    """Each block that breaks off inside the quote, and the place in the quote."""
    openings = tuple(letters[:length] for length in range(1, min(_AGREEING_CHARS, len(letters))))
    for n, block in enumerate(blocks):
        if not block.breaks_off or len(block.letters) < _AGREEING_CHARS:
            continue
        if (at := letters.find(block.letters[-_AGREEING_CHARS:], 0, -1)) >= 0:
            yield n, at + _AGREEING_CHARS
        elif block.letters.endswith(openings):
            yield n, max(len(opening) for opening in openings if block.letters.endswith(opening))
