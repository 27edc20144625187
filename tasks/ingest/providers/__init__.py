"""One module a provider. To add one, write `part_of` and `read`, and list the module here."""

from typing import Protocol

from citewatch.tasks.ingest.providers import (
    anthropic,
    chat,
    cohere,
    gemini,
    gemini_interactions,
    messages,
    openai_responses,
    search_apis,
)
from citewatch.tasks.ingest.responses import Part, Response
from citewatch.tasks.ingest.values import Object


class Provider(Protocol):
    def part_of(self, value: Object) -> Part | None:
        """None unless the value is one of this provider's responses or stream events."""

    def read(self, value: Object, response: Response) -> None:
        """Add what the value says to the response."""


# The first that knows a value reads it.
PROVIDERS: tuple[Provider, ...] = (
    openai_responses,
    chat,
    gemini,
    gemini_interactions,
    cohere,
    anthropic,
    search_apis,
    messages,
)
