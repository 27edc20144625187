"""`run`."""

import sys
from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.run_text import result_lines
from citewatch.cli.terminal import leave_out_steps, print_json, say


@click.command()
@options.logs
@options.store
@options.day
@options.out
@options.claims_out
@options.as_json
@options.verbose
@options.threshold
@options.max_dead_links
@options.notify
@options.webhook
@options.private_pages
@options.no_browser
@options.max_wait
@options.log_reading
@options.config
def run(logs: tuple[str, ...], as_json: bool, verbose: bool, **given: Any) -> int:
    """Run the nightly flow: freeze, fetch, judge, validate, publish and alert.

    LOG is a file, a folder, a glob or - for standard input. Without one, the configured sources are pulled.

    \b
    Examples:
      citewatch run citations.jsonl --store citewatch-store
      citewatch run --threshold 0.05 --webhook http://127.0.0.1:8080/hook --json
    """
    if not (verbose or as_json):
        leave_out_steps()
    result = citewatch.run(logs, **given)
    if as_json:
        print_json(result)
    else:
        say(
            *result_lines(result, verbose=verbose),
            file=sys.stderr if "-" in (given["out"], given["claims_out"]) else sys.stdout,
        )
    return result.exit_status
