"""The command line. A command parses, calls the API and prints."""

import os
import signal
import sys
from importlib import import_module
from types import FrameType

import click

from citewatch.cli.terminal import complain, showing_progress
from citewatch.schemas.errors import CitewatchError

# In the order of `--help`.
_COMMANDS_BY_MODULE = {
    "demo": ("demo",),
    "check": ("check", "freeze"),
    "run": ("run",),
    "summary": ("summary",),
    "mute": ("mute",),
    "sql": ("sql",),
    "report": ("report", "export"),
    "review": ("review",),
    "recheck": ("recheck",),
    "backfill": ("backfill",),
    "rejudge": ("rejudge", "compare"),
    "setup": ("init", "doctor", "schedule"),
    "maintenance": ("verify", "prune"),
}
_MODULE_OF = {command: module for module, commands in _COMMANDS_BY_MODULE.items() for command in commands}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{_MODULE_OF[cmd_name]}"), cmd_name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="citewatch", prog_name="citewatch")
@click.pass_context
def cli(context: click.Context) -> None:
    """Tells you how often a cited quote is really on the cited page.

    \b
    Examples:
      citewatch demo
      citewatch check --url https://example.com/story --quote "the words that were shown"
      citewatch run citations.jsonl --store citewatch-store

    \b
    Exit status: 0 fine, 1 too many bad quotes or dead links, 2 bad input,
    3 the quality gate stopped publication, 4 the work could not finish.
    """
    context.with_resource(showing_progress())


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads would spin, waiting for work
    signal.signal(signal.SIGTERM, _stop_like_ctrl_c)
    try:
        status = cli.main(prog_name="citewatch", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort:
        complain("Stopped. What was committed is kept, and the next run goes on from there.")
        status = CitewatchError.exit_status
    except CitewatchError as error:
        complain(str(error))
        status = error.exit_status
    except Exception as error:
        if os.environ.get("CITEWATCH_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        complain(f"{type(error).__name__}: {error}\nSet CITEWATCH_DEBUG=1 to see where it happened.")
        status = CitewatchError.exit_status
    sys.exit(status or 0)


def _stop_like_ctrl_c(_signal: int, _frame: FrameType | None) -> None:
    raise KeyboardInterrupt
