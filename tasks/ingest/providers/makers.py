"""Who makes a model. Many providers answer in OpenAI's or Anthropic's shape, so a shape alone is no label."""

import re
from functools import lru_cache

_MODELS = {
    "openai": r"(chat)?gpt|o\d\b",
    "anthropic": "claude",
    "xai": "grok",
    "deepseek": "deepseek",
    "gemini": "gemini",
    "perplexity": "sonar",
    "mistral": "mistral|magistral|ministral",
    "cohere": "command",
    "alibaba": "qwen",
    "moonshot": "kimi",
    "zai": "glm",
    "minimax": "minimax",
}


@lru_cache(maxsize=256)
def maker_of(model: str) -> str:
    return next((maker for maker, name in _MODELS.items() if re.search(rf"(^|[/.:])({name})", model.lower())), "")


def provider_label(logged: str, model: str) -> str:
    """Corrects a label that may only name the shape, or the SDK that made the call."""
    return (maker_of(model) or logged) if logged in ("", "openai", "anthropic") else logged
