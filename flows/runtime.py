"""Runs a flow in a child process, for the API and the command line.

Importing Prefect sets up logging and reads its settings once for a whole process, so the caller's never imports it.
The child sends back its log records, and at the end the flow's result or error.
"""

import logging
import logging.handlers
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from citewatch.flows.local_server import local_server, wait_for_server
from citewatch.schemas.errors import CitewatchError, UnfinishedError
from citewatch.schemas.progress import log
from citewatch.schemas.settings import Settings
from citewatch.tasks.configuration import as_json
from citewatch.warehouse.storage import Folder

_STOP_TIMEOUT_S = 3
_SCHEDULE_STOP_TIMEOUT_S = 8  # under the 10 s that a container is given
_UNLESS_SET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_LOGGING_HANDLERS_API_LEVEL": "INFO",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
    "PREFECT_SERVER_LOGGING_LEVEL": "CRITICAL",
}


def run_flow(
    entrypoint: str,
    settings: Settings,
    parameters: Mapping[str, object],
    *,
    variables: Mapping[str, str] = {},
    imports: Sequence[str] = (),
    scheduling: bool = False,
    while_starting: Callable[[], object] | None = None,
) -> Any:
    """Calls a flow, such as `nightly.nightly`, on the server at `PREFECT_API_URL` or else on one started for it.

    Args:
        variables: Added to the child's environment.
        imports: Slow modules that the flow will need. The child imports them while the server starts.
        scheduling: The function serves a schedule, so the server runs its scheduler and Prefect logs to the terminal.
        while_starting: Runs here while the server and the child start.
    """
    environment = _UNLESS_SET | dict(os.environ) | dict(variables)
    loggers = {"citewatch", *filter(None, environment.get("PREFECT_LOGGING_EXTRA_LOGGERS", "").split(","))}
    environment["PREFECT_LOGGING_EXTRA_LOGGERS"] = ",".join(loggers)
    if not (scheduling or "PREFECT_LOGGING_LEVEL" in environment):  # Prefect's own lines go only to its server
        environment.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with ExitStack() as stack:
        if is_own_server := not environment.get("PREFECT_API_URL"):
            folder = Folder(settings.store)
            home = Path(f"{folder.root}.prefect") if folder.is_local else None
            stack.enter_context(local_server(home, environment, scheduling=scheduling))
        child, connection = stack.enter_context(_child_process([entrypoint, *imports], environment))
        if while_starting:
            while_starting()
        if is_own_server:
            wait_for_server(environment["PREFECT_API_URL"])
        if not scheduling:  # scheduled runs load their own
            # Prefect stores a flow's parameters, and of a `SecretStr` it stores only asterisks.
            parameters = {**parameters, "settings_json": SecretStr(as_json(settings))}
        answer = _answer_of(child, connection, dict(parameters), _SCHEDULE_STOP_TIMEOUT_S if scheduling else None)
        if isinstance(answer, BaseException):
            raise answer
        return answer


@contextmanager
def _child_process(
    arguments: list[str], environment: dict[str, str]
) -> Iterator[tuple[subprocess.Popen[bytes], Connection]]:
    """A plain subprocess, because `multiprocessing` would import the caller's main module again."""
    ours, theirs = Pipe()
    with ours:
        with theirs:
            os.set_inheritable(theirs.fileno(), True)
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), *arguments],
                env=environment,
                close_fds=False,  # a log may be a shell's /dev/fd/63
                start_new_session=True,  # so that a Ctrl-C reaches it once, through us
            )
        try:
            yield child, ours
        finally:
            child.kill()
            child.wait()


def _answer_of(
    child: subprocess.Popen[bytes], connection: Connection, parameters: dict[str, object], stop_timeout_s: float | None
) -> object:
    """Passes the child's log records to our handlers. At a Ctrl-C it stops the child in order; a second kills it."""
    try:
        with suppress(ConnectionError):  # a child that could not start has ended, and left its error to be read
            connection.send(parameters)
        while isinstance(message := connection.recv(), logging.LogRecord):
            if log.isEnabledFor(message.levelno):
                log.handle(message)
    except (EOFError, ConnectionError):
        return CitewatchError("The run's process was killed. The next run goes on from its last commit.")
    except BaseException:
        _stop(child, connection, stop_timeout_s)
        raise
    child.wait()
    return message


def _stop(child: subprocess.Popen[bytes], connection: Connection, timeout_s: float | None) -> None:
    """Interrupts the child and its own children. After the timeout they are killed, which a store is made to bear."""

    def send(stop: signal.Signals) -> None:
        with suppress(OSError):
            os.killpg(child.pid, stop)

    killing = threading.Timer(timeout_s or threading.TIMEOUT_MAX, send, [signal.SIGKILL])
    killing.start()
    try:
        send(signal.SIGINT)
        with suppress(OSError):
            while os.read(connection.fileno(), 1 << 16):  # it must not block on its last log records
                pass
        child.wait()
    finally:
        killing.cancel()


class _LogToParent(logging.handlers.QueueHandler):
    def __init__(self, parent: Connection) -> None:
        super().__init__(queue.SimpleQueue())  # it stays empty: `enqueue` sends each record at once
        self._parent = parent

    def enqueue(self, record: object) -> None:
        with suppress(ConnectionError):
            self._parent.send(record)


def _run_in_child(parent: Connection, entrypoint: str, *imports: str) -> None:
    os.set_inheritable(parent.fileno(), False)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    log.addHandler(to_parent := _LogToParent(parent))
    log.setLevel(logging.DEBUG)
    log.propagate = False
    module, _, name = entrypoint.partition(".")
    try:
        flow = getattr(import_module(f"citewatch.flows.{module}"), name)
        for slow in imports:
            with suppress(Exception):  # the flow meets the error again, where it can alert
                import_module(slow)
        parameters = parent.recv()
        threading.Thread(target=_end_with_parent, args=[parent], daemon=True).start()
        answer = flow(**parameters)
    except UnfinishedError as unfinished:
        answer = unfinished.result
    except Exception as error:
        answer = _for_the_parent(error)
    except BaseException:  # Ctrl-C, or the exception that Prefect raises for SIGTERM
        answer = KeyboardInterrupt()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)  # Prefect sends the run's last states and log lines as Python exits
    log.removeHandler(to_parent)
    to_parent.enqueue(answer)


def _end_with_parent(parent: Connection) -> None:
    """The parent sends nothing after the parameters, so the connection is readable only once it has gone."""
    parent.poll(None)
    signal.alarm(_STOP_TIMEOUT_S)
    os.killpg(0, signal.SIGINT)


def _for_the_parent(error: Exception) -> Exception:
    """The error itself, unless it cannot be sent or would make the parent import Prefect. A crash says where it was."""
    sendable: Exception = RuntimeError(f"{type(error).__name__}: {error}")
    with suppress(Exception):
        if not type(error).__module__.startswith("prefect"):
            sendable = pickle.loads(pickle.dumps(error))
    if not isinstance(sendable, CitewatchError):
        sendable.add_note("In the flow's process:\n" + "".join(traceback.format_exception(error)))
    return sendable


if __name__ == "__main__":
    _run_in_child(Connection(int(sys.argv[1])), *sys.argv[2:])
