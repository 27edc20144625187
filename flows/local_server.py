"""A Prefect server on loopback for the length of one run.

Prefect's own temporary server outlives a killed run. This one ends with its parent, however the parent ends.
"""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from citewatch.schemas.errors import CitewatchError

_START_TIMEOUT_S = 300
_STOP_TIMEOUT_S = 3
_ROOM_FOR_STATE_BYTES = 16 << 20
_UNLESS_SET = {
    "PREFECT_UI_ENABLED": "false",
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",  # or else it imports every collection, Dask too
    "PY_KEY_VALUE_DISABLE_BEARTYPE": "true",  # or else a dependency is compiled with type checks at each start
}


@contextmanager
def local_server(home: Path | None, variables: dict[str, str], *, scheduling: bool) -> Iterator[None]:
    """Starts the server, and adds to `variables` what a client needs. It does not wait: see `wait_for_server`.

    Its state goes in `home` if that can hold it, or else in a temporary folder, unless the user gave it a place.
    """
    with ExitStack() as stack:
        own_home = ""
        if not (variables.get("PREFECT_HOME") or variables.get("PREFECT_API_DATABASE_CONNECTION_URL")):
            if not (home and _can_hold_state(home)):  # the run must start, to say what is wrong and to alert
                temporary = tempfile.TemporaryDirectory(prefix="citewatch-", ignore_cleanup_errors=True)
                home = Path(stack.enter_context(temporary))
            stack.enter_context(_explaining_full_disk(home))
            own_home = variables["PREFECT_HOME"] = str(home)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            mode = "scheduling" if scheduling else "one-run"
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(listener.fileno()), mode, own_home],
                env=_UNLESS_SET | variables,
                pass_fds=[listener.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                process_group=0,  # a Ctrl-C must leave it time to record that the run was stopped
            )
            stack.callback(server.communicate)
            variables["PREFECT_API_URL"] = _api_url(listener)
        others = variables.get("no_proxy") or variables.get("NO_PROXY")
        if others != "*":  # that turns every proxy off, but only while it stands alone
            variables["no_proxy"] = f"127.0.0.1,{others}" if others else "127.0.0.1"
        yield


def wait_for_server(api_url: str) -> None:
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        without_proxy.open(f"{api_url}/health", timeout=_START_TIMEOUT_S).close()
    except OSError as error:
        raise CitewatchError(f"The local Prefect server did not start: {error}") from error


def _api_url(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}/api"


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
        advice = "Free some space and run again. What was committed is whole."
        raise CitewatchError(f"Cannot write to {home}: the disk is full. {advice}") from error


def _serve(listener: socket.socket, mode: str, own_home: str) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=mode != "scheduling")
    if own_home:
        starting = ExitStack()
        starting.enter_context(_preparing_database(Path(own_home)))

        def finish_starting() -> None:
            with suppress(CitewatchError):  # the parent says so
                wait_for_server(_api_url(listener))
                starting.close()

        threading.Thread(target=finish_starting, daemon=True).start()
    uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1)).run([listener])


@contextmanager
def _preparing_database(home: Path) -> Iterator[None]:
    """Lets one server at a time start, and discards a database that was left half made or is of another version."""
    with (home / "database-version").open("a+") as made_by:
        fcntl.flock(made_by, fcntl.LOCK_EX)
        made_by.seek(0)
        if made_by.read() == version("prefect"):
            yield
            return
        made_by.truncate(0)
        for file in home.glob("prefect*.db*"):
            file.unlink()
        yield
        made_by.write(version("prefect"))


def _end_with_parent() -> None:
    """The parent holds the other end of our standard input, and never writes to it."""
    os.read(sys.stdin.fileno(), 1)
    signal.alarm(_STOP_TIMEOUT_S)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), *sys.argv[2:])
