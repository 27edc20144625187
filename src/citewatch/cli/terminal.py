"""Text for people: results on standard output; progress, warnings and errors on standard error."""

import logging
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

import click

from citewatch.schemas.outlines import Escape, OutlinePart, as_markdown, as_text, code_span
from citewatch.schemas.secret_urls import mask_secrets

if TYPE_CHECKING:
    import rich.progress

    from citewatch.schemas.progress import Progress

_PLAIN_LINE_EVERY_S = 10
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Escapes control characters, so that text from a log or a page cannot move the cursor or set a colour."""
    return _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return inert(" ".join(text.split()))


def coloured(text: str, colour: str | None = None, *, bold: bool = False) -> str:
    """Adds colour, unless NO_COLOR is set. click removes it where the output is not a terminal."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold or None)


def say(*lines: str, file: TextIO | None = None) -> None:
    """Prints the lines. Text from a log or a page must have gone through `inert`."""
    stream = file or sys.stdout
    encoding = stream.encoding or "utf-8"
    click.echo("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def say_outline(
    outline: Callable[[Escape], Iterable[OutlinePart]], *, markdown: bool, file: TextIO | None = None
) -> None:
    """`outline` is given the function that makes text from logs and pages safe. Markdown is made to be shared."""
    if markdown:
        say(*as_markdown(outline(lambda text: code_span(one_line(mask_secrets(text))))), file=file)
    else:
        say(*as_text(outline(one_line), lambda heading: coloured(heading, bold=True)), file=file)


def print_json(result: object, *, omit: str | None = None, **extra: object) -> None:
    """Prints a result's fields, and its exit status if it has one."""
    from citewatch.tasks.publish.json_lines import to_json

    status = {"exit_status": result.exit_status} if hasattr(result, "exit_status") else {}
    click.echo(
        to_json({name: value for name, value in vars(result).items() if name != omit} | status | extra), nl=False
    )


def complain(message: str) -> None:
    say(f"{coloured('citewatch:', 'red', bold=True)} {inert(mask_secrets(message))}", file=sys.stderr)


@contextmanager
def showing_progress() -> Iterator[None]:
    log = logging.getLogger("citewatch")
    handler = _Bars() if sys.stderr.isatty() else _PlainLines()
    log.addHandler(handler)
    log.setLevel(logging.DEBUG)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        handler.stop()


def leave_out_steps() -> None:
    """From now on, a step that has ended leaves no line behind. Bars, waits and warnings still show."""
    for handler in logging.getLogger("citewatch").handlers:
        if isinstance(handler, _PlainLines):
            handler.shows_steps = False


class _PlainLines(logging.Handler):
    shows_steps = True

    def __init__(self) -> None:
        super().__init__()
        self._last_line_at = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        progress: Progress | None = getattr(record, "progress", None)
        if not self.shows_steps and (progress.finished if progress else getattr(record, "is_step", False)):
            return
        if progress and not progress.done and record.levelno == logging.DEBUG:
            self._last_line_at = time.monotonic()
        elif record.levelno > logging.DEBUG or time.monotonic() - self._last_line_at >= _PLAIN_LINE_EVERY_S:
            self._last_line_at = time.monotonic()
            line = inert(record.getMessage())
            say(coloured(line, "yellow") if record.levelno >= logging.WARNING else line, file=sys.stderr)

    def stop(self) -> None:
        pass


class _Bars(_PlainLines):
    """Draws a progress bar, and clears it before each ordinary log line."""

    _bar: "rich.progress.Progress | None" = None

    def emit(self, record: logging.LogRecord) -> None:
        progress: Progress | None = getattr(record, "progress", None)
        if progress is None or progress.finished:
            self.stop()
            super().emit(record)
            return
        bar = self._bar = self._bar or _new_bar(progress)
        bar.update(bar.task_ids[0], description=inert(str(progress)), total=progress.total, completed=progress.done)

    def stop(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _new_bar(progress: "Progress") -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False)
    bar.add_task(inert(str(progress)), total=progress.total)
    bar.start()
    return bar
