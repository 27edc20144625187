"""Search one record for citations: in its own fields, in lists, and in the responses and traces that it wraps."""

import io
import re
from dataclasses import dataclass, field

from citewatch.schemas.settings.logs import LogSettings
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.answers import read_answer
from citewatch.tasks.ingest.answers.text import Anchor, AnswerText, MarkTarget
from citewatch.tasks.ingest.cleaning import clean_label, is_web_address
from citewatch.tasks.ingest.fields import Citation, Context, FieldKeys, Fields
from citewatch.tasks.ingest.formats.json_tables import row_lists
from citewatch.tasks.ingest.formats.sse import DONE, events_in, holds_events
from citewatch.tasks.ingest.limits import MAX_NESTING, TOO_DEEP, UNKNOWN_SHAPE, UnreadableRowError
from citewatch.tasks.ingest.providers import MESSAGES, SHAPES, Shape, messages, shapes_of
from citewatch.tasks.ingest.responses import WHOLE, CitedSource, Part, Response
from citewatch.tasks.ingest.streams import Streams
from citewatch.tasks.ingest.traces import trace_in
from citewatch.tasks.ingest.traces.span import TraceSpan
from citewatch.tasks.ingest.unknown_shapes import unread_urls
from citewatch.tasks.ingest.values import Object, after_prefix, listed, mapping, text, unpacked, values_at

_NOT_THE_MODEL = frozenset({"user", "human", "system", "developer", "tool", "function", "tool_result"})
_SEARCH_RESULTS = frozenset({"web_search_result", "web_fetch_result", "search_result"})
_CITING_MEMBERS = frozenset({"citations", "annotations", "citationsContent", "sourceType", "sourceId"})
_LANGCHAIN_ROLES = {"AIMessage": "ai", "AIMessageChunk": "ai", "HumanMessage": "human", "ToolMessage": "tool"}


@dataclass(slots=True)
class Walk:
    """The search of one record. Responses go to `streams`, as they may go on in later records."""

    settings: LogSettings
    fields: Fields
    streams: Streams
    line: int
    shapes: dict[str, None]  # gathers the titles of the shapes that are found
    citations: list[Citation] = field(default_factory=list)
    fed: list[Response] = field(default_factory=list)  # each response or answer that the record added to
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
            first_new, first_fed, responses = len(self.citations), len(self.fed), self.responses
            if self.fields.has_paths and (found := self.fields.citations_by_path(value, context, self.line)):
                self.citations += found
            elif lists := row_lists(value):
                self.record([value[key] for key in lists], context, _deeper(depth))
                return
            elif self.settings.answer_field:
                self._named_answer(value, layout, context)
            else:
                self._object(value, layout, context, depth, is_citation=True, is_answer=True)
            # The spans of a trace have each been looked over already.
            if len(self.citations) == first_new and (self.responses == responses or self._has_no_trace(first_fed)):
                self._look_for_unread(value, context, first_fed)
        if self._found == before:
            self.citations.append(Citation(None, None, Kind.LINK, outer, self.line))

    @property
    def _found(self) -> int:
        return self.known + len(self.citations)

    def _has_no_trace(self, first_fed: int) -> bool:
        fed = self.fed[first_fed:]
        return bool(fed) and all(response.context.trace is None for response in fed)

    def _look_for_unread(self, value: object, context: Context, first_fed: int) -> None:
        """If the value gave no citation but plainly holds some, tries the named provider's shapes, or reports it."""
        fed = self.fed[first_fed:]
        if any(response.cited or response.listed for response in fed) or not (urls := set(unread_urls(value))):
            return
        for shape in shapes_of(self.settings.provider) if self.settings.provider else ():
            shape.read(mapping(unpacked(value)), trial := Response(context, self.line))
            if trial.cited or trial.listed:
                self._feed(shape, WHOLE, mapping(unpacked(value)), context)
                return
        if fed:  # A later part of the stream may yet give them in a known shape.
            fed[-1].unread_urls |= urls
        else:
            self.citations.append(Citation(UnreadableRowError(UNKNOWN_SHAPE), None, Kind.LINK, context, self.line))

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
            if is_answer or any(not _CITING_MEMBERS.isdisjoint(block) for block in value):
                self._feed(MESSAGES, WHOLE, {"content": value}, context)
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

    def _feed(self, shape: Shape, part: Part, value: Object, context: Context) -> None:
        if (named := self.settings.provider) and shape.providers and named not in shape.providers:
            raise UnreadableRowError(f"it holds {shape.title}, and the provider is set to {named}")
        self.shapes[shape.title] = None
        self.known += 1
        self.responses += 1
        self.fed.append(self.streams.feed(shape, part, value, context, self.line))

    def _answer(self, answer: str, context: Context) -> Response:
        response = Response(context, self.line, is_bare_answer=context.trace is None)
        response.text.write(answer)
        self.fed.append(response)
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
        if trace := trace_in(value):
            title, spans = trace
            self.shapes[title] = None
            self.known += 1
            self.responses += 1
            for span in spans:
                self._span(span, context, _deeper(depth))
            return
        if "lc" in value and (role := _LANGCHAIN_ROLES.get(text([None, *listed(value.get("id"))][-1]))):
            value, kind = {"type": role} | mapping(value.get("kwargs")), role  # as LangChain serialises a message
            layout = self.fields.layout(value)
        for shape in SHAPES:
            if part := shape.part_of(value):
                self._feed(shape, part, value, context)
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
                self._value(
                    member,
                    context,
                    depth,
                    is_answer=is_answer and name in names.ANSWERS | {"message", "data", "generations"},
                )

        has_response = self.responses > responses
        sources: dict[str, str] = {}
        first_listed = len(self.citations)
        for items in lists:
            sources = self._citation_list(items, context, depth) or sources
        for answer in answers if not has_response and (self.settings.quotes_in_answers or not sources) else ():
            by_marker = {marker: CitedSource(url, only_if_marked=True) for marker, url in sources.items()}
            self._answer(answer, context).listed = by_marker
        for answer in answers if self.settings.claims and sources else ():
            _add_claims(self.citations[first_listed:], answer, sources)
        self.has_unread_answers |= bool(answers and sources) and not self.settings.quotes_in_answers
        if self.known == before and "messages" in layout.names:  # Without a response, the conversation is the log.
            conversation = value[layout.names["messages"]]
            self._value(_last_turn(conversation) if context.trace else conversation, context, depth, is_answer=False)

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
        first_new, first_fed = len(self.citations), len(self.fed)
        self._value(span.output, context, depth, is_answer=span.is_answer)
        if span.is_answer and len(self.citations) == first_new:
            self._look_for_unread(span.output, context, first_fed)
        # As a response, they are counted once however many spans repeat them.
        response = Response(context, self.line)
        for citation in self.citations[first_new:]:
            if not isinstance(citation.url, UnreadableRowError) and (span.is_answer or citation.kind is Kind.QUOTE):
                _cite(citation, response)
        self.citations[first_new:] = [
            citation for citation in self.citations[first_new:] if isinstance(citation.url, UnreadableRowError)
        ]
        self.streams.finished.append(response)


def _cite(citation: Citation, response: Response) -> None:
    quote, is_snippet = text(citation.quote), citation.kind is Kind.SNIPPET
    source = CitedSource(text(citation.url), "" if is_snippet else quote, quote, chunk=text(citation.context.document))
    response.cite(source)
    for claim in filter(None, (*citation.claims, text(citation.context.claim))):
        response.cite(source, Anchor(passage=claim))


def _add_claims(citations: list[Citation], answer: str, sources: dict[str, str]) -> None:
    """Gives the citations of an application's own list the sentences of its answer that mark them."""
    claims = read_answer(AnswerText.of(answer), sources, with_claims=True).claims
    for citation in citations:
        citation.claims += tuple(claims.get(MarkTarget(text(citation.url)), ()))


def _last_turn(conversation: object) -> object:
    """The messages after the user's last. Those before it were the answers of earlier traces."""
    turns = listed(unpacked(conversation))
    fields = [mapping(mapping(turn).get("kwargs")) or mapping(turn) for turn in turns]
    asked = [
        number for number, each in enumerate(fields) if (each.get("role") or each.get("type")) in ("user", "human")
    ]
    return turns[asked[-1] :] if asked else conversation


def _deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise UnreadableRowError(TOO_DEEP)
    return depth + 1
