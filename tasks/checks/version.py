"""The version that judgements are keyed by."""

from citewatch.schemas.settings import ReadSettings

JUDGE_VERSION: int = 4
"""Raise it with any change to the reader or the judge that can change a finding."""


def judge_version(settings: ReadSettings) -> str:
    """Names the code and the settings that a verdict depends on."""
    if settings.min_page_chars == ReadSettings.model_fields["min_page_chars"].default:
        return str(JUDGE_VERSION)
    return f"{JUDGE_VERSION}+floor{settings.min_page_chars}"
