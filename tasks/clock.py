"""What time it is. The demo hands in a clock of its own, to make a past."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], datetime]


def wall_clock() -> datetime:
    return datetime.now(UTC)


def clock_set_to(start: datetime) -> Clock:
    """A clock that shows `start` now, and runs on from there."""
    offset = start - wall_clock()
    return lambda: wall_clock() + offset
