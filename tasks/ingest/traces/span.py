"""One span of a trace, in the shape that every kind of trace is read into."""

from contextlib import suppress
from typing import NamedTuple

from citewatch.tasks.ingest.values import Object, parse_json


class TraceSpan(NamedTuple):
    trace_id: object
    time: object
    output: object
    fields: Object  # where the model, the provider and the user's own labels are looked for
    is_answer: bool = True  # If not, its output counts only where it is plainly a model's response.


def decoded(output: object) -> object:
    """An output without the quotation marks that it got if it was stored as raw JSON."""
    if isinstance(output, str) and output.startswith('"'):
        with suppress(ValueError):
            return parse_json(output)
    return output
