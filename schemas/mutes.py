"""What `mute` returns."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Mute:
    """A time in which the messages of one alert are held back."""

    key: str
    since: datetime
    until: datetime
