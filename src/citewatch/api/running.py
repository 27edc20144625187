"""`run`: the nightly flow, in this process."""

from typing import Any

from citewatch.api.arguments import Config, Day, Logs, StrPath, day_of, log_names
from citewatch.flows.runtime import prefect_runtime
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.results import RunResult
from citewatch.tasks.alerts.targets import check_targets
from citewatch.tasks.configuration import load_settings
from citewatch.tasks.ingest.logs import find_logs
from citewatch.tasks.publish.json_lines import check_writable, write_json_lines
from citewatch.warehouse.storage import Folder


def run(
    logs: Logs = (), *, day: Day = None, out: StrPath | None = None, config: Config = None, **settings: Any
) -> RunResult:
    """Runs the nightly flow on the logs or, without any, on the configured sources.

    `out` gets the reported sample's judgements as JSON Lines. A rate over the threshold and a failed quality gate
    raise nothing: see the result's `exit_status`.
    """
    chosen, names, run_day = load_settings(config, **settings), log_names(logs), day_of(day)
    if not names and not chosen.sources:
        raise BadInputError("Name a LOG, or add [[sources]] to citewatch.toml (`citewatch init LOG` writes one).")
    check_writable(out)
    check_targets(chosen)
    if not Folder(chosen.store).names_in("log"):
        # A mistyped first run leaves nothing behind. Once there is a store, a missing log is worth an alert.
        find_logs(names)
    with prefect_runtime(chosen, meanwhile=_import_the_flow):
        from citewatch.flows.nightly import nightly
        from citewatch.flows.records import UnfinishedRunError

        try:
            result = nightly(names, run_day)
        except UnfinishedRunError as unfinished:
            result = unfinished.result
    if out:
        from citewatch.warehouse.store import Store

        with Store(chosen.store).views(result.sample) as views:
            write_json_lines(out, views.stream("steps/samples/judgements"))
    return result


def _import_the_flow() -> None:
    import citewatch.flows.nightly  # noqa: F401
    from citewatch.tasks.quality.gate import preload

    preload()
