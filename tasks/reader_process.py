"""A process that reads and checks batches of replies, so that a document which hangs or crashes it costs one page.

Its memory is limited twice. The parent watches it, which works on any system but can be late. On Linux the kernel also
refuses it more than 1 GiB.
"""

import os
import pickle
import resource
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, TypeVar

import psutil

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.examine import examine
from citewatch.tasks.jobs import Cited, Examined, Job

_SEND_BUFFER_BYTES = 4 << 20  # a batch then takes few turns of each process; the system may allow less
_HARD_LIMIT_BYTES = 992 << 20  # with the code that is loaded later, 1 GiB
_LIMIT_BYTES = 900 << 20
_STATUS = Path("/proc/self/status")
_WATCH_EVERY_S = 0.02
_OUT_OF_MEMORY = 12  # an exit status
_TOO_MUCH_MEMORY = f"reading took over {_LIMIT_BYTES >> 20} MiB of memory"
# The caller's path comes last, for a program that finds its packages through a path that it set itself.
_MAIN = f"import sys; sys.path += sys.argv[2:]; from {__name__} import main; main(int(sys.argv[1]))"
_WARM_UP = Job(
    Reply("http://start.invalid/", datetime.now(UTC), 200, body=b"<title>a</title><p>a"),
    [Cited(0, "", "a " * 20)],
    Purpose.FIRST,
)

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class ReaderFailure:
    cause: str

    def in_place_of(self, reply: Reply) -> Reply:
        """A reply that reads as `reader_failed`."""
        return replace(reply, failure=Outcome.READER_FAILED, detail=self.cause)

    def applied_to(self, job: Job) -> Job:
        """The job with its last whole reply failed: a next page that breaks the reader does not spoil the first."""
        for rest, further in reversed(list(job.further.items())):
            if not further.reply.failure:
                return replace(
                    job, further={**job.further, rest: further._replace(reply=self.in_place_of(further.reply))}
                )
        return replace(job, reply=self.in_place_of(job.reply))


class _Connection:
    """Pickles straight to and from the socket. `multiprocessing`'s connection would copy each body several times."""

    def __init__(self, end: socket.socket) -> None:
        with suppress(OSError):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        self._descriptor = end.fileno()
        self._stream = end.makefile("rwb")
        end.close()  # the stream keeps it open

    def send(self, message: object) -> None:
        pickle.dump(message, self._stream, pickle.HIGHEST_PROTOCOL)
        self._stream.flush()

    def has_answered(self, within_s: float) -> bool:
        return bool(wait([self._descriptor], within_s))

    def recv(self) -> Any:
        try:
            return pickle.load(self._stream)
        except pickle.UnpicklingError as error:  # the other side died in mid-message
            raise EOFError from error

    def close(self) -> None:
        with suppress(OSError):
            self._stream.close()


class ReaderProcess:
    """One thread at a time may `run` or `examine`; any thread may `close`.

    It is a plain subprocess, because `multiprocessing` would import the caller's main module again, and cannot be
    used from the daemon processes in which Dask runs tasks.
    """

    _process: subprocess.Popen[bytes]
    _connection: _Connection
    _is_used: bool
    _has_outgrown: bool

    def __init__(self, settings: Settings, *, limit_memory: bool = True) -> None:
        """Lift the limit only for work that parses no page, such as running a model."""
        self._settings = settings
        self._limit_memory = limit_memory
        self.is_closed = False
        self._changing = threading.Lock()
        self._start()

    def run(
        self, function: Callable[[Sequence[Item], Settings], list[Result]], items: Sequence[Item]
    ) -> list[Result | ReaderFailure]:
        """Calls `function(items, settings)` in the process, under `read.deadline_s`. It gives one result an item.

        If it raises, crashes or runs out of time or memory, each item is tried alone, so only the guilty one fails.
        """
        if self._process.poll() is not None:  # it died while it waited, so no item is to blame
            self._restart()
        was_used, self._is_used = self._is_used, True
        try:
            self._connection.send((function, items))
            self._watch_memory()
            results: list[Result | ReaderFailure] | str = self._connection.recv()
        except (EOFError, OSError):
            results = self._restart()
        if not isinstance(results, str):
            return results
        if len(items) == 1 and not (was_used and results == _TOO_MUCH_MEMORY):  # earlier pages may have left it full
            return [ReaderFailure(results)]
        return [result for item in items for result in self.run(function, [item])]

    def examine(self, jobs: Sequence[Job], checks: Collection[str] | None = None) -> list[Examined]:
        """Reads and checks the jobs. A page that breaks the reader is checked as an unreadable one."""
        function = partial(examine, checks=checks)
        examined = []
        for given, first in zip(jobs, self.run(function, jobs), strict=True):
            job, result = given, first
            while isinstance(result, ReaderFailure):
                if job is not given and job.reply.failure:  # there was no page to read, so the fault is not a page's
                    raise CitewatchError(f"Pages cannot be read: {result.cause}.")
                job = result.applied_to(job)
                (result,) = self.run(function, [job])
            examined.append(result)
        return examined

    def wait_until_ready(self) -> ReaderFailure | None:
        """Waits for the process to start, and gives the failure if it cannot."""
        (result,) = self.run(_nothing, [None])
        self._is_used = False
        return result

    def close(self) -> None:
        with self._changing:
            self.is_closed = True
            self._process.kill()
            self._process.wait()

    def _watch_memory(self) -> None:
        """Returns when the process answers or dies, and kills it if it grows too large before that."""
        while self._limit_memory and not self._connection.has_answered(_WATCH_EVERY_S):
            with suppress(psutil.Error):  # it has just died
                if psutil.Process(self._process.pid).memory_info().rss > _LIMIT_BYTES:
                    self._has_outgrown = True
                    self._process.kill()
                    raise EOFError

    def _restart(self) -> str:
        """Replaces the dead process, and says what it died of."""
        status = self._process.wait()
        has_outgrown = self._has_outgrown or status == _OUT_OF_MEMORY
        self._connection.close()
        with self._changing:
            if self.is_closed:
                raise CitewatchError("The page reader was stopped.")
            self._start()
        if has_outgrown:
            return _TOO_MUCH_MEMORY
        if status == -signal.SIGALRM:
            return f"reading took over {self._settings.read.deadline_s:g} s"
        return f"the reader crashed with status {status}"

    def _start(self) -> None:
        self._is_used = self._has_outgrown = False
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", "-c", _MAIN, str(theirs.fileno()), *map(str, filter(None, sys.path))]
            # In a process group of its own, it is not reached by the Ctrl-C that the run handles in order.
            self._process = subprocess.Popen(
                command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, process_group=0
            )
        self._connection = _Connection(ours)
        with suppress(OSError):  # if it has died already, the first batch finds that out
            self._connection.send((self._settings, self._limit_memory))


def _nothing(items: Sequence[None], settings: Settings) -> list[None]:
    return list(items)


def _memory_bytes(name: str) -> int:
    """One of Linux's figures for this process's memory."""
    return int(_STATUS.read_bytes().partition(f"{name}:".encode())[2].split()[0]) << 10


def _limit_memory() -> None:
    """The kernel counts what is reserved and never used too, which grows with the machine's cores. That is added."""
    wanted = _HARD_LIMIT_BYTES + _memory_bytes("VmData") - _memory_bytes("VmRSS")
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (wanted if soft == resource.RLIM_INFINITY else min(wanted, soft), hard))


def _serve(connection: _Connection) -> None:
    """The process's main loop. It ends when the other side closes the socket or dies."""
    settings, limit_memory = connection.recv()
    examine([_WARM_UP], settings)  # what it loads does not count against a page's deadline
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a parser may abort when it is refused memory
    if is_limited := limit_memory and sys.platform == "linux" and _STATUS.exists():
        _limit_memory()
    while True:
        function, items = connection.recv()
        # No handler is set, so the alarm kills the process even inside a parser's C code.
        signal.setitimer(signal.ITIMER_REAL, settings.read.deadline_s)
        try:
            answer = function(items, settings)
        except MemoryError:
            os._exit(_OUT_OF_MEMORY)
        except Exception as error:
            answer = f"the reader raised {type(error).__name__}"
        # A parser that is refused memory may go on with half a page, so no answer from near the limit is trusted.
        if is_limited and _memory_bytes("VmHWM") > _LIMIT_BYTES:
            os._exit(_OUT_OF_MEMORY)
        signal.setitimer(signal.ITIMER_REAL, 0)
        connection.send(answer)


def main(descriptor: int) -> None:
    with suppress(EOFError, ConnectionError):
        _serve(_Connection(socket.socket(fileno=descriptor)))
