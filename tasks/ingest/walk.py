"""Search one record for citations: in its own fields, in lists, and in the responses and traces that it wraps."""

import io
import re
from dataclasses import dataclass, field

from citewatch.schemas.settings.logs import LogSettings
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.cleaning import clean_label, is_web_address
from citewatch.tasks.ingest.fields import Citation, Context, FieldKeys, Fields
from citewatch.tasks.ingest.formats.json_tables import row_lists
from citewatch.tasks.ingest.formats.sse import DONE, events_in, holds_events
from citewatch.tasks.ingest.limits import MAX_NESTING, TOO_DEEP, UnreadableRowError
from citewatch.tasks.ingest.providers import PROVIDERS, Provider, messages
from citewatch.tasks.ingest.responses import WHOLE, Part, Response
from citewatch.tasks.ingest.streams import Streams
from citewatch.tasks.ingest.traces import spans_of
from citewatch.tasks.ingest.traces.span import TraceSpan
from citewatch.tasks.ingest.values import Object, after_prefix, mapping, text, unpacked, values_at

_NOT_THE_MODEL = frozenset({"user", "human", "system", "developer", "tool", "function", "tool_result"})
_SEARCH_RESULTS = frozenset({"web_search_result", "web_fetch_result", "search_result"})


@dataclass(slots=True)
class Walk:
    """The search of one record. Responses go to `streams`, as they may go on in later records."""

    settings: LogSettings
    fields: Fields
    streams: Streams
    line: int
    citations: list[Citation] = field(default_factory=list)
    known: int = 0  # how many things were found that may rightly cite nothing, such as a response
    responses: int = 0  # how many of them were responses, traces or parts of one
    texts: int = 0  # and how many were mere text, which may or may not be an answer
    has_unread_answers: bool = False

    def record(self, value: object, outer: Context, depth: int = 0) -> None:
        """Searches a row of the log, or a list of rows."""
        value, before = unpacked(value), self._found
        if isinstance(value, list) and not messages.is_content(value):
            self.known += not value
            for item in value:
                self.record(item, outer, _deeper(depth))
        elif not isinstance(value, dict):
            self._value(value, outer, depth, is_answer=True)
        else:
            layout = self.fields.layout(value)
            context = self.fields.context(value, layout, None).within(outer)
            if self.fields.has_paths and (found := self.fields.citations_by_path(value, context, self.line)):
                self.citations += found
            elif lists := row_lists(value):
                self.record([value[key] for key in lists], context, _deeper(depth))
            elif self.settings.answer_field:
                self._named_answer(value, layout, context)
            else:
                self._object(value, layout, context, depth, is_citation=True, is_answer=True)
        if self._found == before:
            self.citations.append(Citation(None, None, Kind.LINK, outer, self.line))

    @property
    def _found(self) -> int:
        return self.known + len(self.citations)

    def _named_answer(self, record: Object, layout: FieldKeys, context: Context) -> None:
        answers = [answer for _, _, answer in values_at(record, self.settings.answer_field or "")]
        lists = {key: record[key] for name, key in layout.names.items() if name in names.CITATION_LISTS}
        for answer in answers:
            narrowed = {"answer": answer, **lists}
            self._members(narrowed, self.fields.layout(narrowed), context, 1, is_answer=True)

    def _value(self, value: object, context: Context, depth: int, *, is_answer: bool) -> None:
        """Searches any value. `is_answer` says that text in it is what the model wrote."""
        if isinstance(value := unpacked(value), dict):
            layout = self.fields.layout(value)
            inner = self.fields.context(value, layout, context)
            self._object(value, layout, inner, depth, is_citation=False, is_answer=is_answer)
        elif isinstance(value, list) and messages.is_content(value):
            if is_answer or any("citations" in block or "annotations" in block for block in value):
                self._feed(messages, WHOLE, {"content": value}, context)
        elif isinstance(value, list):
            for item in value:
                self._value(item, context, _deeper(depth), is_answer=is_answer and not isinstance(item, str))
        elif value == DONE:
            self.known += 1
        elif isinstance(value, str) and holds_events(value):
            for _, event in events_in(enumerate(io.StringIO(value, newline=None))):
                self._value(event, context, _deeper(depth), is_answer=False)
        elif isinstance(value, str) and is_answer:
            self._answer(value, context)

    def _feed(self, provider: Provider, part: Part, value: Object, context: Context) -> None:
        self.known += 1
        self.responses += 1
        self.streams.feed(provider, part, value, context, self.line)

    def _answer(self, answer: str, context: Context) -> Response:
        response = Response(context, self.line, is_bare_answer=context.trace is None)
        response.write(answer)
        self.streams.finished.append(response)
        self.known += 1
        self.texts += 1
        return response

    def _object(
        self, value: Object, layout: FieldKeys, context: Context, depth: int, *, is_citation: bool, is_answer: bool
    ) -> None:
        """Searches an object. With `is_citation`, a URL makes it a citation; without, it also needs a quote."""
        has_quote = any(is_citation or kind is Kind.QUOTE for _, kind in layout.quotes)
        kind = text(value.get("type"))
        if has_quote and kind not in _SEARCH_RESULTS and self._own_citations(value, layout, context):
            return
        if (spans := spans_of(value)) is not None:
            self.known += 1
            self.responses += 1
            for span in spans:
                self._span(span, context, _deeper(depth))
            return
        for provider in PROVIDERS:
            if part := provider.part_of(value):
                self._feed(provider, part, value, context)
                return
        is_input = text(value.get("role")) in _NOT_THE_MODEL or kind in _NOT_THE_MODEL | _SEARCH_RESULTS
        if is_input and not (is_citation and layout.urls):
            self.known += 1
            return

        is_link = is_citation and names.NOT_A_LINK.isdisjoint(layout.names)
        links = self.fields.citations(value, layout, context, self.line) if is_link else []
        before = self.responses + len(self.citations)
        # Beside a URL or a quote, text is a claim or a page's content, and no answer with links of its own.
        is_triple = bool(links or layout.quotes or (is_link and layout.urls))
        self._members(value, layout, context, depth, is_answer=is_answer and not is_triple)
        if self.responses + len(self.citations) == before:
            self.citations += links
        if "customid" in layout.names and not layout.quotes:  # In a batch, a request that failed has no response.
            self.known += 1

    def _own_citations(self, value: Object, layout: FieldKeys, context: Context) -> bool:
        found = self.fields.citations(value, layout, context, self.line)
        self.citations += found
        return bool(found)

    def _members(self, value: Object, layout: FieldKeys, context: Context, depth: int, *, is_answer: bool) -> None:
        before, responses, depth = self.known, self.responses, _deeper(depth)
        answers, lists = [], []
        for name, key in reversed(layout.names.items()):
            if name in names.INPUTS or name == "messages":
                continue
            member = unpacked(value[key])
            if name in names.LOG_MESSAGES and isinstance(member, str) and not holds_events(member):
                member = after_prefix(member) or member
            if name in names.CITATION_LISTS:
                if name != "links" or not isinstance(member, dict):  # Those would be an API's own.
                    lists.append(member)
            elif isinstance(member, str) and not holds_events(member):
                if is_answer and name in names.ANSWERS and member:
                    answers.append(member)
            elif isinstance(member, dict | list | str):
                self._value(member, context, depth, is_answer=is_answer and name in names.ANSWERS | {"message", "data"})

        has_response = self.responses > responses
        sources: dict[str, str] = {}
        for items in lists:
            sources = self._citation_list(items, context, depth) or sources
        for answer in answers if not has_response and (self.settings.quotes_in_answers or not sources) else ():
            self._answer(answer, context).sources = sources
        self.has_unread_answers |= bool(answers and sources) and not self.settings.quotes_in_answers
        if self.known == before and "messages" in layout.names:  # Without a response, the conversation is the log.
            self._value(value[layout.names["messages"]], context, depth, is_answer=False)

    def _citation_list(self, items: object, context: Context, depth: int) -> dict[str, str]:
        """Collects the citations in a list, and returns their URLs by marker, such as the 1 of `[1]`."""
        if isinstance(items, str):
            items = re.findall(r"https?://[^\s|]*[^\s|,;]", items)
        if isinstance(items, dict) and not self.fields.layout(items).urls:
            numbered = [(str(key).strip("[]"), item) for key, item in items.items()]
        else:
            items = items if isinstance(items, list) else [items] if items else []
            numbered = [(str(number), item) for number, item in enumerate(items, 1)]
        self.known += not numbered
        sources = {}
        for marker, item in numbered:
            first_new, known = len(self.citations), self.known
            if isinstance(item := unpacked(item), list):
                self._citation_list(item, context, _deeper(depth))
            elif isinstance(item, dict):
                item = mapping(item.get("url_citation")) or item
                layout = self.fields.layout(item)
                inner = self.fields.context(item, layout, context)
                self._object(item, layout, inner, depth, is_citation=True, is_answer=False)
                if len(self.citations) == first_new and self.known == known:
                    self.citations.append(Citation(None, None, Kind.LINK, inner, self.line))
            elif is_web_address(item):
                self.citations.append(Citation(item, None, Kind.LINK, context, self.line))
            if new := self.citations[first_new:]:
                own_number = clean_label(mapping(item).get("id"))
                sources[own_number if own_number.isdecimal() else marker] = text(new[0].url)
        return sources

    def _span(self, span: TraceSpan, outer: Context, depth: int) -> None:
        own = self.fields.context(span.fields, self.fields.layout(span.fields), None)
        trace = clean_label(span.trace_id)
        context = Context((span.time, *outer.times), trace or outer.ref, outer.labels | own.labels, trace)
        first_new = len(self.citations)
        self._value(span.output, context, depth, is_answer=span.is_answer)
        # As a response, they are counted once however many spans repeat them.
        response = Response(context, self.line)
        for citation in self.citations[first_new:]:
            if span.is_answer or citation.kind is Kind.QUOTE:
                response.cite(citation.url, citation.quote, citation.kind)
        del self.citations[first_new:]
        self.streams.finished.append(response)


def _deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise UnreadableRowError(TOO_DEEP)
    return depth + 1
