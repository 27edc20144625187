"""Citations in a table's row: which of its fields hold the URL, the quote, the time and the labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import time
from itertools import zip_longest

from citewatch.schemas.settings.logs import AUTO, LogSettings
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.cleaning import clean_label, is_web_address
from citewatch.tasks.ingest.values import (
    ListIndexes,
    Object,
    first,
    listed,
    mapping,
    mappings,
    plain_name,
    steps_of,
    text,
    unpacked,
    value_at,
    values_at,
)

_MAX_LAYOUTS = 2000
_OPENED = dict.fromkeys(["true", "yes", "y", "t", "1"], "true") | dict.fromkeys(["false", "no", "n", "f", "0"], "false")


@dataclass(slots=True)
class Context:
    """What a citation takes from the objects around it."""

    times: tuple[object, ...] = ()  # as logged, best first
    ref: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    trace: str | None = None
    claim: object = None  # as logged
    document: object = None
    answer: str = ""  # its text, which tells answers without a ref apart

    def within(self, outer: "Context") -> "Context":
        return replace(
            self, times=self.times + outer.times, ref=self.ref or outer.ref, labels=outer.labels | self.labels
        )


@dataclass(slots=True)
class Citation:
    """A citation as it was logged. `rows.py` checks and cleans it."""

    url: object  # or the `UnreadableRowError` that says why there is none
    quote: object
    kind: Kind
    context: Context
    line: int
    alternatives: tuple[str, ...] = ()
    tied_by_guess: bool = False
    claims: tuple[str, ...] = ()  # from its answer
    site: str | None = None


@dataclass(frozen=True, slots=True)
class FieldKeys:
    """Which keys of an object may hold the URL, the quote, the time, the ref and the labels, best first."""

    names: dict[str, str]  # plain name → key
    urls: tuple[str, ...]
    perhaps_urls: tuple[str, ...]
    quotes: tuple[tuple[str, Kind], ...]
    times: tuple[str, ...]
    refs: tuple[str, ...]
    labels: tuple[tuple[str, str], ...]  # (label, key), best last
    claims: tuple[str, ...]
    documents: tuple[str, ...]


class Fields:
    """Finds fields by the names in the settings, or else by their usual names."""

    def __init__(self, settings: LogSettings) -> None:
        self._settings = settings
        self._layouts: dict[tuple[str, ...], FieldKeys] = {}
        self._time_path, self._ref_path = _if_nested(settings.time_field), _if_nested(settings.ref_field)
        self._label_paths = [path for path in settings.labels if _if_nested(path)]
        self.has_paths = bool(_if_nested(settings.url_field) or _if_nested(settings.quote_field))
        self._document_field = None if settings.document_field == AUTO else settings.document_field
        self._keeps_texts = settings.claims or self._document_field is not None
        self.never_seen = {path for path in (settings.quote_field, settings.time_field, self._document_field) if path}

    def layout(self, row: Object) -> FieldKeys:
        keys = tuple(row)
        if (layout := self._layouts.get(keys)) is None:
            if len(self._layouts) > _MAX_LAYOUTS:
                self._layouts.clear()
            layout = self._layouts[keys] = self._find_keys(keys)
        return layout

    def context(self, row: Object, layout: FieldKeys, outer: Context | None) -> Context:
        """The object's time, ref and labels, with those of the objects around it. `outer` is None for a record."""
        times = tuple([row[key] for key in layout.times])
        if "date" in layout.names and not self._settings.time_field:
            times = _with_date_column(row, layout, times, is_nested=outer is not None)
        ref = None
        for key in layout.refs:
            if ref := clean_label(row[key]) or None:
                break
        labels = {}
        for label, key in layout.labels:
            value = clean_label(row[key])
            if value := _OPENED.get(value.lower(), "") if label == "opened" else value:
                labels[label] = value
        if outer is not None:
            context = Context(times + outer.times, outer.ref or ref, outer.labels | labels, outer.trace)
            return self._with_texts(context, row, layout, outer) if self._keeps_texts else context

        if self._time_path and (logged := value_at(row, self._time_path)) is not None:
            self.never_seen.discard(self._time_path)
            times = (logged,)
        if self._ref_path:
            ref = clean_label(value_at(row, self._ref_path)) or None
        for path in self._label_paths:
            if value := clean_label(value_at(row, path)):
                labels[path] = value
        context = Context(times, ref, labels)
        return self._with_texts(context, row, layout, None) if self._keeps_texts else context

    def _with_texts(self, context: Context, row: Object, layout: FieldKeys, outer: Context | None) -> Context:
        """Adds the claim and the document. A path into a list ends at a member of the object that holds the URL."""
        context.claim = first(row, *layout.claims) or (outer and outer.claim)
        path = _if_nested(self._document_field)
        if path and outer is None:
            context.document = next((value for place, _, value in values_at(row, path) if not place), None)
        else:
            context.document = first(row, *layout.documents) or (outer and outer.document)
        if context.document:
            self.never_seen.discard(self._document_field or "")
        return context

    def citations(self, row: Object, layout: FieldKeys, context: Context, line: int) -> list[Citation]:
        """The citation in an object's own fields, or several if they hold lists. Without a URL there are none."""
        url = _url_in(row, layout)
        if url is None or ("quotes" in layout.names and mappings(unpacked(row[layout.names["quotes"]]))):
            return []
        quote, kind = _quote_in(row, layout)
        if isinstance(url, str) and not url.startswith("["):
            if "tiedbyguess" in layout.names and quote:  # a row that `freeze --out` wrote
                others = tuple(map(text, listed(unpacked(row.get("alternatives")))))
                is_guess = clean_label(row[layout.names["tiedbyguess"]]).lower() == "true"
                return [Citation(url, quote, kind, context, line, others, is_guess)]
            quotes = unpacked(quote) if isinstance(quote, str) and quote.startswith(("['", '["')) else quote
            if not isinstance(quotes, list):
                return [Citation(url, quote, kind, context, line)]
            return [Citation(url, each, kind, context, line) for each in quotes or [None]]
        if not isinstance(urls := unpacked(url), list):
            return [Citation(url, quote, kind, context, line)]
        quotes = unpacked(quote)
        if not isinstance(quotes, list):
            quotes = [quotes] * len(urls)
        elif quotes and len(quotes) != len(urls):
            return [Citation(urls, quotes, kind, context, line)]  # to be rejected: the pairs are anyone's guess
        return [Citation(each, its_quote, kind, context, line) for each, its_quote in zip_longest(urls, quotes)]

    def citations_by_path(self, record: Object, context: Context, line: int) -> list[Citation]:
        """The citations at the nested paths of the settings. Values pair up by their places in lists."""
        url_path, quote_path = self._settings.url_field, self._settings.quote_field
        urls = _by_place(record, url_path)
        quotes = _by_place(record, quote_path)
        times = _by_place(record, self._time_path)
        if quotes and quote_path:
            self.never_seen.discard(quote_path)
        with_quotes = {place[:depth] for place in quotes for depth in range(len(place))}
        with_urls = {place[:depth] for place in urls for depth in range(len(place))}
        found = []
        for place in sorted((urls.keys() - with_quotes) | (quotes.keys() - with_urls)):
            at_url, at_quote = _nearest(urls, place), _nearest(quotes, place)
            holder = (at_url or at_quote or (record,))[0]
            layout = self.layout(holder)
            url = at_url[1] if at_url else _url_in(holder, layout) or _url_in(record, self.layout(record))
            quote, kind = (at_quote[1], Kind.QUOTE) if at_quote else _quote_in(holder, layout)
            inner = self.context(holder, layout, context)
            if at_time := _nearest(times, place):
                inner.times = (at_time[1],)
            found.append(Citation(url, quote, kind, inner, line))
        return found

    def _find_keys(self, keys: tuple[str, ...]) -> FieldKeys:
        settings = self._settings
        by_name = {plain_name(key): key for key in reversed(keys)}

        def find(usual: Iterable[str], named: str | None = None) -> tuple[str, ...]:
            if named and plain_name(named) in by_name:
                self.never_seen.discard(named)
            return tuple(by_name[name] for name in ([plain_name(named)] if named else usual) if name in by_name)

        quotes = [(key, Kind.QUOTE) for key in find(names.QUOTE, settings.quote_field)]
        if not settings.quote_field:
            quotes += [(key, Kind.SNIPPET) for key in find(names.SNIPPET)]
        document = self._document_field
        documents = find([plain_name(document), *steps_of(document)[-1:]]) if document else ()
        quotes = [(key, kind) for key, kind in quotes if key not in documents]  # It is never judged against itself.
        urls = find(names.URL + names.DOCUMENT_ID if documents else names.URL, settings.url_field)
        usual_labels = {"model": names.MODEL, "provider": names.PROVIDER, "opened": names.OPENED}
        labels = [(label, key) for label, usual in usual_labels.items() for key in reversed(find(usual))]
        labels += [(label, key) for label in settings.labels for key in find((), label)]
        return FieldKeys(
            names=by_name,
            urls=tuple(key for key in urls if key not in documents),
            perhaps_urls=() if settings.url_field else find(names.PERHAPS_URL),
            quotes=tuple(quotes),
            times=find(names.TIME, settings.time_field),
            refs=find(names.REF, settings.ref_field),
            labels=tuple(labels),
            claims=find(names.CLAIM) if settings.claims else (),
            documents=documents,
        )


def _if_nested(path: str | None) -> str | None:
    return path if path and len(steps_of(path)) > 1 else None


def _url_in(row: Object, layout: FieldKeys) -> object:
    for key in layout.urls:
        if (url := row[key]) and not (isinstance(url, str) and url.isspace()):
            return url
    for key in layout.perhaps_urls:
        value = row[key]
        if is_web_address(value):
            return value
        if layout.quotes and isinstance(value, dict) and isinstance(value.get("url"), str):
            return value["url"]
    if "urls" in layout.names and _quote_in(row, layout)[0]:
        return row[layout.names["urls"]]
    return None


def _quote_in(row: Object, layout: FieldKeys) -> tuple[object, Kind]:
    if "extras" in row and "google_ai_metadata" in mapping(row["extras"]):  # LangChain's, with Gemini's own words
        return None, Kind.LINK
    for key, kind in layout.quotes:
        if (quote := row[key]) is not None and quote != "":
            return quote, Kind.SNIPPET if row.get("kind") == "snippet" else kind
    return None, Kind.LINK


def _with_date_column(
    row: Object, layout: FieldKeys, times: tuple[object, ...], *, is_nested: bool
) -> tuple[object, ...]:
    day = row[layout.names["date"]]
    if is_nested and "title" in layout.names:  # the day on which the page was published
        return tuple(row[key] for key in layout.times if key != layout.names["date"])
    clock = row.get(layout.names.get("time", ""))
    if day and (isinstance(clock, time) or (isinstance(clock, str) and ":" in clock.strip()[:3])):
        return (f"{day} {clock}",)
    return times


def _by_place(record: Object, path: str | None) -> dict[ListIndexes, tuple[Object, object]]:
    return {place: (holder, value) for place, holder, value in values_at(record, path)} if path else {}


def _nearest(values: dict[ListIndexes, tuple[Object, object]], place: ListIndexes) -> tuple[Object, object] | None:
    return next((values[place[:depth]] for depth in range(len(place), -1, -1) if place[:depth] in values), None)
