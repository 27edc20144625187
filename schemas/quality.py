"""What the quality gate found."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class GateResult:
    expectation: str  # a stable id
    hard: bool  # a hard expectation that fails stops publication; a soft one warns
    passed: bool
    message: str  # what was expected and what was seen
    observed: dict[str, float | None] = field(default_factory=dict)  # what each of its tests saw
