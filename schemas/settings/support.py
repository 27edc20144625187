"""The `[support]` table."""

from typing import Literal, Self

from pydantic import Field, JsonValue, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from citewatch.schemas.settings.base import Section


class SupportSettings(Section):
    """Settings of the check of [claims](claims.md), which `logs.claims` turns on."""

    judge: Literal["lexical", "nli", "llm"] = "lexical"
    """`lexical` compares words. `nli` needs the `nli` extra. `llm` sends claims and pages to `url`."""
    model: str | None = Field(default=None, min_length=1)
    """For `nli`, a model's name on Hugging Face or its folder, in place of the default. For `llm`, the model."""
    languages: tuple[str, ...] = ("en",)
    """The languages that the `nli` model reads."""
    url: str | None = Field(default=None, pattern=r"^https?://[^\s@?#]+$")
    """The base URL of an OpenAI-compatible API, such as `http://127.0.0.1:11434/v1`."""
    token_env: str | None = Field(default=None, pattern=r"^[A-Za-z_]\w*$")
    """The environment variable that holds the API's key."""
    request: dict[str, JsonValue] = Field(default_factory=dict)
    """More members for each request, as in `{temperature = 0}`."""
    budget_calls: NonNegativeInt = 200
    """The most requests that `llm` makes in a night, with retries and those that fail."""
    seed: int = 0
    """Decides which claims are drawn when there are more than the budget allows."""
    max_page_chars: PositiveInt = 12_000
    """The most page text in one request. Of longer pages, the passages nearest to the claim are sent."""
    connections: PositiveInt = 4
    """The most requests at once."""
    timeout_s: PositiveFloat = 60
    """How long the API may be silent."""
    retries: NonNegativeInt = 3
    """How often a request is repeated after a status 408, 429 or 5xx, or a broken connection."""
    retry_wait_s: PositiveFloat = 2
    """The wait before the first retry, unless the API names one. It doubles each time."""
    deadline_s: PositiveFloat = 600
    """The most time for one claim, with the loading of a model and all retries."""

    @model_validator(mode="after")
    def _llm_is_named(self) -> Self:
        if self.judge == "llm" and not (self.url and self.model):
            raise ValueError("the judge `llm` needs `url` and `model`")
        return self
