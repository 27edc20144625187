"""One response of a model, as the modules in `providers/` put it together from its parts."""

from dataclasses import dataclass, field
from typing import NamedTuple

from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.answers.text import Anchor, AnswerText, MarkTarget
from citewatch.tasks.ingest.cleaning import clean_label, clean_url
from citewatch.tasks.ingest.fields import Context
from citewatch.tasks.ingest.limits import MAX_QUOTE_CHARS
from citewatch.tasks.ingest.values import text


class Part(NamedTuple):
    """Whether a logged value starts a response, ends it, or both."""

    starts: bool = False
    ends: bool = False
    stream_id: str = ""  # for providers whose events say which response they belong to


WHOLE = Part(starts=True, ends=True)


class CitedSource(NamedTuple):
    """A page or document, with what a response says of it."""

    url: str
    quote: str = ""  # the page's own words
    snippet: str = ""  # a search engine's extract
    title: str = ""
    chunk: str = ""  # the text that was retrieved from the user's own document
    name: str = ""  # what a document without a URL goes by
    only_if_marked: bool = False  # a mere search result, even if the answer has no markers at all

    @property
    def kind(self) -> Kind:
        return Kind.QUOTE if self.quote.strip() else Kind.SNIPPET if self.target.quote else Kind.LINK

    @property
    def target(self) -> MarkTarget:
        snippet = self.snippet if len(self.snippet) <= MAX_QUOTE_CHARS else ""  # Longer, it is the whole page.
        return MarkTarget(self.url.strip() or self.name, self.quote.strip() or snippet.strip())


class OpenedPage(NamedTuple):
    url: str
    title: str = ""
    text: str = ""


@dataclass(slots=True)
class PagesSeen:
    """The pages that the model fetched or was given."""

    by_id: dict[str, OpenedPage] = field(default_factory=dict)  # by the id that the provider cites them with
    opened: set[str] = field(default_factory=set)  # as `page_key` spells them
    shows_all_opened: bool | None = None  # False for good once the model opened a page that the log does not name

    def saw_tools(self) -> None:
        """Notes that the log records the model's web tools, so that a page with no fetch in it counts as not opened."""
        if self.shows_all_opened is None:
            self.shows_all_opened = True

    def open(self, url: object) -> None:
        if text(url):
            self.opened.add(page_key(text(url)))
        else:
            self.shows_all_opened = False


@dataclass(slots=True)
class ResponseFacts:
    """What a response says of itself. The first value of each counts."""

    ref: str = ""
    model: str = ""
    provider: str = ""
    time: object = None

    def note(self, *, ref: object = None, model: object = None, provider: str = "", time: object = None) -> None:
        self.ref = self.ref or clean_label(ref)
        self.model = self.model or clean_label(model)
        self.provider = self.provider or provider
        self.time = self.time or time


@dataclass(slots=True)
class Response:
    context: Context
    line: int  # of the part being read
    is_bare_answer: bool = False  # not from a provider or a trace: its quotations are all that there is to read
    facts: ResponseFacts = field(default_factory=ResponseFacts)
    text: AnswerText = field(default_factory=AnswerText)
    cited: dict[CitedSource, int] = field(default_factory=dict)  # each with its line
    listed: dict[str, CitedSource] = field(default_factory=dict)  # by marker; cited only where the answer says so
    pages: PagesSeen = field(default_factory=PagesSeen)
    unread_urls: set[str] = field(default_factory=set)  # that look like citations, in a shape that no provider knows

    @property
    def model(self) -> str:
        return self.facts.model or self.context.labels.get("model", "")

    def cite(self, source: CitedSource, anchor: Anchor | None = None) -> None:
        self.cited.setdefault(source, self.line)
        if anchor is not None:
            self.text.attach(source.target, anchor)

    def list_next(self, source: CitedSource) -> None:
        """Lists a source under the next number, as `[n]` counts them."""
        if source not in self.listed.values():
            self.listed[str(len(self.listed) + 1)] = source


def page_key(url: str) -> str:
    """The URL without scheme, `www.`, fragment and tracking, to match two spellings of one page."""
    address, _, query = clean_url(url).partition("#")[0].split("://", 1)[-1].partition("?")
    kept = [pair for pair in query.split("&") if pair and not pair.startswith("utm_")]
    return f"{address.removeprefix('www.').rstrip('/')}?{'&'.join(kept)}"
