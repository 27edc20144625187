"""Why no whole reply came."""

import traceback
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePath

from citewatch.schemas.verdicts import Outcome

_LONGEST_DETAIL = 300


class Blame(Enum):
    """How far a failure points at our own network."""

    SITE = auto()
    SILENCE = auto()  # connected, and then the line went dead
    UNREACHED = auto()  # no connection: a dead site, or we are offline
    RESOLVER = auto()  # no answer from DNS: a broken domain, or our resolver is down
    US = auto()


@dataclass(frozen=True, slots=True)
class Failure:
    outcome: str
    detail: str
    transient: bool = False
    blame: Blame = Blame.SITE


class FetchError(Exception):
    """Carries a `Failure` up to where it becomes a reply."""

    def __init__(self, outcome: str, detail: str, *, transient: bool = False) -> None:
        super().__init__(detail)
        self.failure = Failure(outcome, detail, transient)


def internal_error(error: Exception) -> Failure:
    """An exception that we did not foresee. Its message is left out, since it may hold a password."""
    places = [
        f" in {PurePath(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)
    ]
    detail = f"citewatch raised {type(error).__name__}{''.join(places[-1:])}; the fault is ours, not the site's"
    return Failure(Outcome.INTERNAL_ERROR, detail, blame=Blame.US)


def one_line(text: str) -> str:
    """A server's or a library's words, made safe to store and to print."""
    printable = "".join(char if char.isprintable() else " " for char in text[: 2 * _LONGEST_DETAIL])
    return " ".join(printable.split())[:_LONGEST_DETAIL]
