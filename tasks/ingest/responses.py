"""One response of a model, as the modules in `providers/` put it together from its parts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from citewatch.schemas.settings.logs import LogSettings
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest.answers import AnswerText, read_answer
from citewatch.tasks.ingest.cleaning import clean_label, clean_url
from citewatch.tasks.ingest.fields import Citation, Context
from citewatch.tasks.ingest.limits import MAX_QUOTE_CHARS
from citewatch.tasks.ingest.values import text


class Part(NamedTuple):
    """Whether a logged value starts a response, ends it, or both."""

    starts: bool = False
    ends: bool = False
    stream_id: str = ""  # for providers whose events say which response they belong to


WHOLE = Part(starts=True, ends=True)
UNKNOWN_DOCUMENT = object()  # in place of the URL of a document that has none


class OpenedPage(NamedTuple):
    """A page that the model fetched."""

    url: str
    title: str
    text: str


@dataclass(slots=True)
class Response:
    context: Context
    line: int  # of the part being read
    is_bare_answer: bool = False  # not from a provider or a trace: its quotations are all that there is to read
    ref: str = ""
    model: str = ""
    provider: str = ""
    time: object = None
    cited: dict[tuple[str, str], tuple[Kind, int]] = field(default_factory=dict)  # (URL, quote) → kind, line
    line_without_url: int = 0  # of the first citation that has none
    opened: set[str] = field(default_factory=set)  # as `page_key` spells them
    shows_all_opened: bool | None = None  # False for good once the model opened a page that the log does not name
    documents: dict[str, OpenedPage] = field(default_factory=dict)  # by the id that the provider cites them with
    sources: dict[str, str] = field(default_factory=dict)  # marker → URL
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    block_start: int = 0
    anchors: list[tuple[int, str]] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)  # URLs whose place in the text is not known yet

    def describe(self, *, ref: object = None, model: object = None, time: object = None) -> None:
        self.ref = self.ref or clean_label(ref)
        self.model = self.model or clean_label(model)
        self.time = self.time or time

    def cite(self, url: object, quote: object = None, kind: Kind = Kind.LINK) -> None:
        if not text(url).strip():
            self.line_without_url = self.line_without_url or self.line
            return
        quote = text(quote).strip()
        if kind is Kind.SNIPPET and len(quote) > MAX_QUOTE_CHARS:  # That is the whole page, and no extract.
            quote = ""
        self.cited.setdefault((text(url), quote), (kind if quote else Kind.LINK, self.line))

    def write(self, piece: object) -> None:
        """Add to the answer's text."""
        if isinstance(piece, str) and piece:
            self.pieces.append(piece)
            self.length += len(piece)

    def start_paragraph(self) -> None:
        self.write("\n\n" if self.pieces else "")
        self.block_start = self.length

    def anchor(self, url: object, *, after: str) -> None:
        """Records that the URL is cited after this passage. It goes by text, as providers count offsets differently."""
        self.pieces = ["".join(self.pieces)]
        if after and text(url) and (start := self.pieces[0].find(after)) >= 0:
            self.anchors.append((start + len(after), text(url)))

    def saw_tools(self) -> None:
        """Notes that the log records the model's web tools, so that a page with no fetch in it counts as not opened."""
        if self.shows_all_opened is None:
            self.shows_all_opened = True

    def open(self, url: object) -> None:
        if text(url):
            self.opened.add(page_key(text(url)))
        else:
            self.shows_all_opened = False


def page_key(url: str) -> str:
    """The URL without scheme, `www.`, fragment and tracking, to match a cited page with an opened one."""
    address, _, query = clean_url(url).partition("#")[0].partition("://")[2].partition("?")
    kept = [pair for pair in query.split("&") if pair and not pair.startswith("utm_")]
    return f"{address.removeprefix('www.').rstrip('/')}?{'&'.join(kept)}"


def citations_of(responses: list[Response], settings: LogSettings) -> Iterator[Citation]:
    """The citations of one answer, each once, from all the places where a log repeats that answer."""
    has_own_citations = any(response.cited for response in responses)
    found: dict[tuple[str, str], tuple[Response, Kind, int]] = {}
    # The fullest account of the answer comes first, and gives the labels.
    for response in sorted(responses, key=lambda response: (not response.cited, not response.model)):
        for pair, (kind, line) in response.cited.items():
            found.setdefault(pair, (response, kind, line))
        reads_quotations = settings.quotes_in_answers or (response.is_bare_answer and not has_own_citations)
        if response.pieces and (reads_quotations or not has_own_citations):
            urls, quotations = read_answer(AnswerText("".join(response.pieces), response.sources, response.anchors))
            for pair in quotations if reads_quotations else ():
                found.setdefault(pair, (response, Kind.QUOTE, response.line))
            for url in () if has_own_citations else urls:
                found.setdefault((url, ""), (response, Kind.LINK, response.line))

    quoted = {url for url, quote in found if quote}
    opened = {key for response in responses for key in response.opened}
    shows_all_opened = {response.shows_all_opened for response in responses} - {None} == {True}
    for (url, quote), (response, kind, line) in found.items():
        if quote or url not in quoted:
            context = _context_of(response, settings)
            if page_key(url) in opened:
                context.labels["opened"] = "true"
            elif shows_all_opened:
                context.labels.setdefault("opened", "false")
            yield Citation(url, quote, kind, context, line)
    if response_without_url := next((each for each in responses if each.line_without_url), None):
        context = _context_of(response_without_url, settings)
        yield Citation(UNKNOWN_DOCUMENT, None, Kind.LINK, context, response_without_url.line_without_url)


def _context_of(response: Response, settings: LogSettings) -> Context:
    outer = response.context
    labels = {"provider": response.provider, **outer.labels}
    labels["model"] = response.model or labels.get("model", "")
    return Context(
        times=(*outer.times, response.time),
        ref=outer.ref if settings.ref_field else outer.trace or response.ref or outer.ref,
        labels={label: value for label, value in labels.items() if value},
    )
