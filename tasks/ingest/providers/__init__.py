"""The shapes in which providers and frameworks log a response.

To add one, write a module with `part_of`, which knows the shape, and `read`, and give it a line in `SHAPES`.
"""

from collections.abc import Callable
from typing import NamedTuple

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.providers import (
    anthropic,
    bedrock,
    bedrock_knowledge,
    chat,
    cohere,
    gemini,
    gemini_interactions,
    messages,
    mistral,
    openai_responses,
    search_apis,
    vercel,
)
from citewatch.tasks.ingest.responses import Part, Response
from citewatch.tasks.ingest.values import Object


class Shape(NamedTuple):
    title: str
    part_of: Callable[[Object], Part | None]  # None unless the value is such a response, or an event of its stream
    read: Callable[[Object, Response], None]  # adds what the value says to the response
    providers: tuple[str, ...] = ()  # that answer in this shape; none are named if any provider's may be put in it


_LIKE_OPENAI = ("openai", "azure", "xai", "deepseek", "openrouter", "perplexity")

MESSAGES = Shape("assistant messages", messages.part_of, messages.read)

# The first that knows a value reads it.
SHAPES = (
    Shape("OpenAI Responses", openai_responses.part_of, openai_responses.read, (*_LIKE_OPENAI, "bedrock")),
    Shape("chat completions", chat.part_of, chat.read),
    Shape("Gemini responses", gemini.part_of, gemini.read, ("gemini",)),
    Shape("Mistral conversations", mistral.part_of, mistral.read, ("mistral",)),
    Shape("Gemini Interactions", gemini_interactions.part_of, gemini_interactions.read, ("gemini",)),
    Shape("Vercel AI SDK parts", vercel.part_of, messages.read_block),
    Shape("Cohere responses", cohere.part_of, cohere.read, ("cohere", "bedrock", "azure")),
    Shape(
        "Anthropic Messages", anthropic.part_of, anthropic.read, ("anthropic", "bedrock", "azure", "xai", "deepseek")
    ),
    Shape("Bedrock Converse", bedrock.part_of, bedrock.read, ("bedrock",)),
    Shape("Bedrock Knowledge Bases", bedrock_knowledge.part_of, bedrock_knowledge.read, ("bedrock",)),
    Shape("search results", search_apis.part_of, search_apis.read, ("tavily", "exa", "perplexity")),
    MESSAGES,
    Shape("content blocks", messages.part_of_block, messages.read_block),
)


def shapes_of(provider: str) -> list[Shape]:
    """The shapes of the provider that the user named."""
    if shapes := [shape for shape in SHAPES if provider in shape.providers]:
        return shapes
    known = ", ".join(sorted({name for shape in SHAPES for name in shape.providers}))
    raise BadInputError(f"--provider (the setting provider) must be one of {known}. Frameworks need no naming.")
