"""One span of a trace, in the shape that every kind of trace is read into."""

from typing import NamedTuple

from citewatch.tasks.ingest.values import Object


class TraceSpan(NamedTuple):
    trace_id: object
    time: object
    output: object
    fields: Object  # where the model, the provider and the user's own labels are looked for
    is_answer: bool = True  # If not, its output counts only where it is plainly a model's response.
