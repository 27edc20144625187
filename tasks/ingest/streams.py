"""Hold the parts of streamed responses, and the spans of traces, until each answer is whole."""

from collections.abc import Iterator

from citewatch.tasks.ingest.fields import Context
from citewatch.tasks.ingest.providers import Shape
from citewatch.tasks.ingest.responses import Part, Response
from citewatch.tasks.ingest.values import Object

# Past this many, the one that has waited longest counts as whole. That bounds memory.
_MAX_OPEN = 500


class Streams:
    def __init__(self) -> None:
        self.finished: list[Response] = []
        self._open: dict[tuple[object, str | None], Response] = {}
        self._traces: dict[str, list[Response]] = {}

    def feed(self, shape: Shape, part: Part, value: Object, context: Context, line: int) -> Response:
        # Events without an id of their own are told apart by that of the log line around them.
        key = (shape.read, part.stream_id or context.ref)
        response = self._open.pop(key, None)
        if response and part.starts:
            self.finished.append(response)
        if response is None or part.starts:
            response = Response(context, line)
        response.line = line
        shape.read(value, response)
        if part.ends:
            self.finished.append(response)
        else:
            self._open[key] = response
            if len(self._open) > _MAX_OPEN:
                self.finished.append(self._open.pop(next(iter(self._open))))
        return response

    def take_answers(self, *, at_end: bool = False) -> Iterator[list[Response]]:
        """Removes and yields the complete answers. Each is a list, as a log may hold one answer several times."""
        if at_end:
            self.finished += self._open.values()
            self._open.clear()
        answers: dict[object, list[Response]] = {}
        for response in self.finished:
            if trace := response.context.trace:
                self._traces[trace] = self._traces.pop(trace, [])
                if len(self._traces[trace]) >= _MAX_OPEN:
                    yield self._traces.pop(trace)
                self._traces.setdefault(trace, []).append(response)
            else:
                answers.setdefault(response.facts.ref or id(response), []).append(response)
        self.finished.clear()
        yield from answers.values()
        while len(self._traces) > (0 if at_end else _MAX_OPEN):
            yield self._traces.pop(next(iter(self._traces)))
