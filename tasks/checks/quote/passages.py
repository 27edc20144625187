"""The page's own words as evidence, and a link that opens the page at them."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote as percent_encode

from citewatch.schemas.judgements import Finding
from citewatch.schemas.pages import Format, Page, Span, VisibleText
from citewatch.tasks.checks.quote.words import WRITTEN_WORD

_MOST_PASSAGE_CHARS = 10_000
_MOST_WHOLE_TERM_CHARS = 120
_TERM_CHARS = 50
_PREFIX_CHARS = 30


def with_passage(finding: Finding, url: str, page: Page, spans: Sequence[Span]) -> Finding:
    if not spans:
        return finding
    visible = page.visible
    passage = " … ".join(one_line(visible.text, span) for span in spans)
    number = max(bisect_right(visible.page_starts, spans[0][0]), 1) if page.format is Format.PDF else None
    if not url.lower().startswith(("http:", "https:", "file:")):  # a document's id or path opens nothing
        return replace(finding, passage=passage, pdf_page=number)
    if number:
        return replace(finding, passage=passage, pdf_page=number, passage_link=f"{url.partition('#')[0]}#page={number}")
    address = url.partition(":~:")[0]
    directives = "&".join(_text_directive(visible, span) for span in spans)
    return replace(finding, passage=passage, passage_link=f"{address}{'' if '#' in address else '#'}:~:{directives}")


def one_line(text: str, span: Span) -> str:
    """The span as one printable line of limited length."""
    line = " ".join(text[span[0] : min(span[1], span[0] + _MOST_PASSAGE_CHARS)].replace("\xad", "").split())
    return (
        line if line.isprintable() else "".join(char for char in line if char.isprintable() or char in "\u200c\u200d")
    )


def _text_directive(visible: VisibleText, span: Span) -> str:
    """The `text=` part of a link. No term crosses a line break or an insert, since browsers would not find it."""
    text, (start, end) = visible.text, span
    stops = [edge for low, high in visible.inserts if start < low and high < end for edge in (low, high)]
    stops += [at for at in (text.find("\n", start, end), text.rfind("\n", start, end)) if at >= 0]
    if not stops and end - start <= _MOST_WHOLE_TERM_CHARS:
        return f"text={_encode(text[start:end])}"
    first_end = min([_word_edge(text, start + _TERM_CHARS, end), *stops])
    last_start = max([_word_edge(text, end - _TERM_CHARS, end), first_end, *stops])
    terms = [_encode(text[start:first_end]), _encode(text[last_start:end])]
    if text.find(text[start:first_end]) < start and (prefix := _prefix(text, start)):
        terms.insert(0, f"{_encode(prefix)}-")
    return "text=" + ",".join(filter(None, terms))


def _word_edge(text: str, offset: int, end: int) -> int:
    """The next space, or in a script without spaces the next character."""
    offset = min(max(offset, 0), end)
    space = text.find(" ", offset, min(offset + _PREFIX_CHARS, end))
    word = WRITTEN_WORD.match(text, offset, end)
    return space if space >= 0 else word.end() if word else offset


def _prefix(text: str, start: int) -> str:
    """The words before a passage, to tell it from an earlier one that begins alike."""
    before = text[max(start - _PREFIX_CHARS, 0) : start].rstrip()
    return before.rpartition("\n")[2] if "\n" in before else before.partition(" ")[2]


def _encode(term: str) -> str:
    return percent_encode(term.strip()[:_MOST_PASSAGE_CHARS], safe="", errors="ignore").replace("-", "%2D")
