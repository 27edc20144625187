"""A reply as a reader sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

Span = tuple[int, int]


class Format(StrEnum):
    HTML = "html"
    PDF = "pdf"
    MARKDOWN = "markdown"
    TEXT = "text"


@dataclass(frozen=True, slots=True)
class VisibleText:
    """All that a reader can see, one block a line."""

    text: str = ""
    inserts: tuple[Span, ...] = ()  # footnote markers, running heads and the like, which a quote may leave out
    page_starts: tuple[int, ...] = ()  # where each page of a PDF begins
    seams: tuple[int, ...] = ()  # where two elements touch inside a word, and a style sheet may set them apart
    runs: str = field(default="", compare=False, repr=False)  # an HTML page's text, broken wherever it has a tag
    # The same page with the inserts that are costly to find, or a PDF's text in another order. Only a miss needs them.
    second_readings: Callable[[], Sequence["VisibleText"]] = field(default=tuple, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Why a reply is not the document."""

    outcome: str
    rule: str
    seen: str  # in one line


class Via(StrEnum):
    """How a page leads to the rest of its document."""

    REDIRECT = "redirect"  # by <meta refresh> or a line of script
    FRAME = "frame"
    PDF = "pdf"  # of which the page is the abstract or the viewer
    NEXT_PAGE = "next_page"
    SCRIPT = "script"  # only running the page's scripts brings it
    ALTERNATIVE = "alternative"  # not the page but the answer leads there: it ascribes a quote to both


@dataclass(frozen=True, slots=True)
class Rest:
    """Where the rest of a page's document is."""

    via: Via
    url: str | None = None  # absolute, and perhaps on another site; None for a script
    document: str | None = None  # the sha256 of an alternative's text, if the log held it


@dataclass(frozen=True, slots=True)
class Page:
    visible: VisibleText = VisibleText()  # a wall has text too
    unreadable: Unreadable | None = None
    format: Format | None = None
    title: str = ""
    language: str | None = None  # a primary language tag, such as "de"
    twin_links: tuple[str, ...] = ()  # absolute canonical, AMP and next-page links
    rest: Rest | None = None  # a wall has none, unless it is a shell
    description: str = ""  # what the page offers to search engines as its summary

    @property
    def is_shell(self) -> bool:
        """Whether the reply is unreadable only because its document is elsewhere, at `rest`."""
        return self.unreadable is not None and self.rest is not None
