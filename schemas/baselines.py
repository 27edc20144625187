"""How a check stands against an earlier one."""

from dataclasses import dataclass

from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind


@dataclass(frozen=True, kw_only=True)
class BaselineFigure:
    """The not-on-page rate of quotes or of snippets or, for the kind `link`, the dead-link rate."""

    before: Rate
    now: Rate
    pairs: int  # judged in both checks, on the same URL
    losses: int  # pairs that were good and now fail
    gains: int
    is_worse: bool  # provably
    least_rise: float | None  # the smallest rise that would have been proof; None if none would


@dataclass(frozen=True, slots=True)
class NewFailure:
    """A quote or snippet that is not on its page, or a dead link, and that did not fail in the baseline."""

    kind: Kind
    url: str
    quote: str | None
    outcome: str
    refs: list[str]


@dataclass(frozen=True, kw_only=True)
class BaselineComparison:
    figures: dict[str, BaselineFigure]  # by kind, for each that this check has a rate of
    new_failures: list[NewFailure]
    not_compared: list[Kind]  # one side judged too few of these for a pass to mean anything
    is_worse: bool
    has_other_judge: bool  # the baseline was judged by another version or with other settings
