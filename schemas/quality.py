"""What the quality gate found."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class GateResult:
    expectation: str  # a stable id
    hard: bool  # a hard expectation that fails stops publication; a soft one warns
    passed: bool
    message: str  # what was expected and what was seen
