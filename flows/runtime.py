"""Lets a flow run in this process, with no server to set up. It must be entered before Prefect is imported."""

import gc
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.settings import Settings
from citewatch.tasks.configuration import load_settings, with_variables
from citewatch.warehouse.storage import Folder

_START_TIMEOUT_S = 180
_ROOM_FOR_STATE_BYTES = 16 << 20
_UNLESS_SET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_ROOT_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
}
_SERVER_UNLESS_SET = {
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",  # or else it imports every collection, Dask too
    "PY_KEY_VALUE_DISABLE_BEARTYPE": "true",  # or else a dependency is compiled with type checks at each start
}
_WHEN_SCHEDULING = {"PREFECT_LOGGING_LEVEL": "INFO", "PREFECT_LOGGING_EXTRA_LOGGERS": "citewatch"}

# Prefect stores a flow's parameters, and settings hold secrets. So they are handed over beside the call.
_handed_settings: ContextVar[Settings | None] = ContextVar("handed_settings", default=None)


def settings_of_run(config: str | None, **parameters: Any) -> Settings:
    """The caller's settings when the flow runs in its process. Under a worker, those of the file and environment."""
    settings = load_settings(_handed_settings.get() or config, **parameters)
    secrets = {name: _secret_in(block) for name, block in settings.secret_blocks.items() if name not in os.environ}
    os.environ.update(secrets)
    return with_variables(settings, secrets)


def _secret_in(block: str) -> str:
    from prefect.blocks.system import Secret

    try:
        return str(cast("Secret[str]", Secret.load(block)).get())
    except ValueError:
        raise BadInputError(f"setting `secret_blocks`: the Prefect server has no Secret block `{block}`") from None


@contextmanager
def prefect_runtime(
    settings: Settings, *, scheduling: bool = False, meanwhile: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """Uses the server at `PREFECT_API_URL`, or else starts one. `meanwhile` runs while that one starts."""
    with ExitStack() as stack:
        stack.callback(_handed_settings.reset, _handed_settings.set(settings))
        defaults = _UNLESS_SET | (_WHEN_SCHEDULING if scheduling else {})
        stack.enter_context(environment({name: os.environ.get(name, value) for name, value in defaults.items()}))
        if not os.environ.get("PREFECT_API_URL"):
            own_database = _own_database(settings, stack)
            if own_database:
                stack.enter_context(_explaining_full_disk(own_database.parent))
            api_url = stack.enter_context(_local_server(own_database, scheduling))
            stack.enter_context(environment({"PREFECT_API_URL": api_url}))
            stack.callback(gc.unfreeze)
            stack.enter_context(_client_of(api_url, meanwhile))
        yield


def _own_database(settings: Settings, stack: ExitStack) -> Path | None:
    """Prefect's state goes beside the store, unless the user gave it a place."""
    if any(os.environ.get(name) for name in ("PREFECT_HOME", "PREFECT_API_DATABASE_CONNECTION_URL")):
        return None
    store = Folder(settings.store)
    home = Path(f"{store.root}.prefect")
    if not (store.is_local and _can_hold_state(home)):  # the run must start, to say what is wrong and to alert
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="citewatch-", ignore_cleanup_errors=True)))
    stack.enter_context(environment({"PREFECT_HOME": str(home)}))
    return home / f"prefect-{version('prefect')}.db"  # one for each version, so it is never migrated


def _can_hold_state(home: Path) -> bool:
    try:
        home.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home).close()
    except OSError:
        return False
    return not _is_full(home)


def _is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _ROOM_FOR_STATE_BYTES


@contextmanager
def _explaining_full_disk(home: Path) -> Iterator[None]:
    """A server that cannot write answers only "500 Internal Server Error", which hides the run's own error."""
    try:
        yield
    except Exception as error:
        if isinstance(error, CitewatchError) or not _is_full(home):
            raise
        message = (
            f"Cannot write to {home}: the disk is full. Free some space and run again. What was committed is whole."
        )
        raise CitewatchError(message) from error


@contextmanager
def _local_server(own_database: Path | None, scheduling: bool) -> Iterator[str]:
    variables = _SERVER_UNLESS_SET | dict(os.environ)
    if own_database:
        variables |= {
            "_CITEWATCH_PREFECT_DATABASE": str(own_database),
            "PREFECT_API_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{own_database}",
            "PREFECT_API_DATABASE_MIGRATE_ON_START": "false",
            "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",  # our own database holds no automations
        }
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-P", "-m", "citewatch.flows.local_server", str(listener.fileno())]
        server = subprocess.Popen(
            [*command, *(["--scheduling"] if scheduling else [])],
            env=variables,
            pass_fds=[listener.fileno()],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            process_group=0,  # a Ctrl-C must leave it time to record that the run was stopped
        )
        port = listener.getsockname()[1]
    try:
        yield f"http://127.0.0.1:{port}/api"
    finally:
        server.communicate()


@contextmanager
def _client_of(api_url: str, meanwhile: Callable[[], object]) -> Iterator[None]:
    with _collector_paused():
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker
        from prefect.settings import PREFECT_API_URL, temporary_settings

        meanwhile()
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{api_url}/health", timeout=_START_TIMEOUT_S)
    except OSError as error:
        raise CitewatchError(f"The local Prefect server did not start: {error}") from error
    no_proxy = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy") or os.environ.get("NO_PROXY")]))
    with environment({"no_proxy": no_proxy}), temporary_settings({PREFECT_API_URL: api_url}):
        try:
            yield
        finally:  # these send in the background, and would otherwise wait for the server when Python exits
            EventsWorker.drain_all(timeout=5)
            APILogWorker.drain_all(timeout=5)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Large imports take a third less time without the garbage collector, which later need not walk them either."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


@contextmanager
def environment(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
