"""What the alert rules decide."""

from dataclasses import dataclass
from enum import StrEnum

from citewatch.schemas.secret_urls import mask_secrets


class Standing(StrEnum):
    """How a not-on-page rate stands against the threshold."""

    NO_DATA = "no_data"
    INCONCLUSIVE = "inconclusive"  # too few quotes could be judged, and the rate is not provably over
    UNDER = "under"
    OVER_UNPROVEN = "over_unproven"  # over it, without enough evidence
    OVER = "over"


class AlertState(StrEnum):
    RAISED = "raised"
    RECOVERED = "recovered"
    LAPSED = "lapsed"  # ended without recovery: the new level has become the usual one, or its subject is gone


@dataclass(frozen=True, slots=True)
class Alert:
    key: str  # the rule and its subject
    title: str
    body: str
    state: AlertState = AlertState.RAISED

    def __post_init__(self) -> None:
        for name in ("key", "title", "body"):
            object.__setattr__(self, name, mask_secrets(getattr(self, name)))
