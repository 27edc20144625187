"""Long work tells of its progress through the `citewatch` logger. The command line draws it."""

import logging
import time
from dataclasses import dataclass
from typing import Self

from citewatch.schemas.secret_urls import mask_record

log = logging.getLogger("citewatch")
log.addFilter(mask_record)

_REPORT_EVERY_S = 0.2


@dataclass
class Progress:
    """As a context manager, it reports when the work begins and when it ends."""

    label: str
    total: int | None = None
    done: int = 0
    finished: bool = False
    _reported_at: float = 0.0

    def __enter__(self) -> Self:
        self._report()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self.finished = True
        self._report(is_news=failure is None or self.done > 0)

    def __str__(self) -> str:
        return f"{self.label}: {self.done:,}" + ("" if self.total is None else f" of {self.total:,}")

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if time.monotonic() - self._reported_at >= _REPORT_EVERY_S:
            self._report()

    def _report(self, *, is_news: bool = False) -> None:
        self._reported_at = time.monotonic()
        log.log(logging.INFO if is_news else logging.DEBUG, "%s", self, extra={"progress": self})
