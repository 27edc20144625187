"""`demo`."""

import shlex

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import inert, leave_out_steps, print_json, say

_GENERATED = (
    "This is a demo, generated to match the counts of a published audit.",
    "Its pages were served from 127.0.0.1, and really fetched and judged.",
)


@click.command()
@click.option(
    "--store", type=click.Path(), default="demo-store", metavar="DIR", show_default=True, help="The demo's store."
)
@options.as_json
@options.verbose
def demo(store: str, as_json: bool, verbose: bool) -> int:
    """Run the whole pipeline on a generated log and a generated web, offline.

    It makes three weeks of history, and then a night with the counts of a published audit. An earlier demo in the
    store is replaced; any other store is refused.

    \b
    Examples:
      citewatch demo
      citewatch demo --store /tmp/demo-store --json
    """
    from citewatch.cli.recheck import report_lines
    from citewatch.cli.run_text import result_lines
    from citewatch.schemas.settings import Settings
    from citewatch.tasks.analysis.drift import drift_report
    from citewatch.warehouse.store import Store

    if not (verbose or as_json):
        leave_out_steps()
    result = citewatch.run_demo(store)
    if as_json:
        print_json(result, generated=True)
    else:
        history = ["", *report_lines(drift_report(Store(store), Settings()), removed_shown=0)] if verbose else []
        summary = f"citewatch summary --by model --store {shlex.quote(store)}"
        say(*result_lines(result, verbose=verbose), *history, "", *_GENERATED, f"Try: {inert(summary)}")
    return result.exit_status
