"""`demo`: the whole pipeline on a generated log and a generated web."""

import shutil
from pathlib import Path

from citewatch.api.arguments import StrPath, day_of
from citewatch.api.run import run_nightly
from citewatch.demo.audit import fetch_settings, generate_audit
from citewatch.demo.web import Web
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.results import RunResult
from citewatch.schemas.settings import BrowserSettings, QualitySettings, RecheckSettings, Settings
from citewatch.warehouse.locks import only_run
from citewatch.warehouse.store import Store

DEMO_STORE = "demo-store"
_LOG = "citewatch-demo-log.jsonl"  # also marks a folder as the demo's
_STORE_FOLDERS = ("log", "data", "dashboard")


def run_demo(store: StrPath = DEMO_STORE) -> RunResult:
    """Makes three weeks of history, and then runs the nightly flow on a log with the counts of a published audit.

    It reads no settings and reaches only 127.0.0.1. `store` is a new folder, or an earlier demo's, which is replaced.
    """
    target, today = Store(store), day_of(None)
    _refuse_unless_ours(target)
    root, audit = Path(target.folder.root), generate_audit(today)
    with target.folder.explaining_write_errors():
        root.mkdir(parents=True, exist_ok=True)
        (root / _LOG).touch()
    with only_run(target.folder, "demo"), Web() as web:
        for name in _STORE_FOLDERS:
            shutil.rmtree(root / name, ignore_errors=True)
        audit.write_log(root / _LOG)
        audit.serve(web)
        settings = Settings(
            store=target.folder.location,
            fetch=fetch_settings(web),
            browser=BrowserSettings(enabled=False),  # so that it gives the same on every machine
            quality=QualitySettings(max_volume_ratio=20),  # the earlier nights are small, to save time
            recheck=RecheckSettings(budget_urls=1000),  # all that is due, so that no draw makes one day's demo differ
        )

        def make_history() -> None:
            from citewatch.demo.history import live_through_history

            live_through_history(Store(store), settings, web, today)

        # Never the user's Prefect server. The history is made while the demo's own starts.
        own_server = {"PREFECT_API_URL": ""}
        return run_nightly(settings, [str(root / _LOG)], today, variables=own_server, while_starting=make_history)


def _refuse_unless_ours(store: Store) -> None:
    folder, advice = store.folder, "Name a new folder with --store."
    if not folder.is_local:
        raise BadInputError(f"The demo needs a local folder, and {folder.location} is none. {advice}")
    root = Path(folder.root)
    if (root / _LOG).is_file():
        with store.views() as views:
            if views.row("reports/demo/other_citations", log=_LOG)["citations"]:
                raise BadInputError(f"{folder.location} holds citations of your own beside the demo's. {advice}")
    elif root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise BadInputError(f"{folder.location} is not empty, and is not an earlier demo's store. {advice}")
