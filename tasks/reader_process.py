"""A process that reads and checks batches of replies, so that a document which hangs or crashes it costs one page."""

import pickle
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
from typing import Any, TypeVar

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.replies import Purpose, Reply
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.examine import examine
from citewatch.tasks.jobs import Cited, Examined, Job

_SEND_BUFFER_BYTES = 4 << 20  # a batch then takes few turns of each process; the system may allow less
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
        self._stream = end.makefile("rwb")
        end.close()  # the stream keeps it open

    def send(self, message: object) -> None:
        pickle.dump(message, self._stream, pickle.HIGHEST_PROTOCOL)
        self._stream.flush()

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

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._closed = False
        self._changing = threading.Lock()
        self._start()

    def run(
        self, function: Callable[[Sequence[Item], Settings], list[Result]], items: Sequence[Item]
    ) -> list[Result | ReaderFailure]:
        """Calls `function(items, settings)` in the process, under `read.deadline_s`. It gives one result an item.

        If it raises, crashes or runs out of time, each item is tried alone, so that only the guilty one fails.
        """
        if self._process.poll() is not None:  # it died while it waited, so no item is to blame
            self._restart()
        try:
            self._connection.send((function, items))
            results: list[Result | ReaderFailure] | str = self._connection.recv()
        except (EOFError, OSError):
            results = self._restart()
        if not isinstance(results, str):
            return results
        if len(items) == 1:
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

    def close(self) -> None:
        with self._changing:
            self._closed = True
            self._process.kill()
            self._process.wait()

    def _restart(self) -> str:
        """Replaces the dead process, and says what it died of."""
        status = self._process.wait()
        self._connection.close()
        with self._changing:
            if self._closed:
                raise CitewatchError("The page reader was stopped.")
            self._start()
        if status == -signal.SIGALRM:
            return f"reading took over {self._settings.read.deadline_s:g} s"
        return f"the reader crashed with status {status}"

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
            # In a process group of its own, it is not reached by the Ctrl-C that the run handles in order.
            self._process = subprocess.Popen(
                command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, process_group=0
            )
        self._connection = _Connection(ours)
        with suppress(OSError):  # if it has died already, the first batch finds that out
            self._connection.send(self._settings)


def _serve(connection: _Connection) -> None:
    """The process's main loop. It ends when the other side closes the socket or dies."""
    settings = connection.recv()
    examine([_WARM_UP], settings)  # what it loads does not count against a page's deadline
    while True:
        function, items = connection.recv()
        # No handler is set, so the alarm kills the process even inside a parser's C code.
        signal.setitimer(signal.ITIMER_REAL, settings.read.deadline_s)
        try:
            answer = function(items, settings)
        except Exception as error:
            answer = f"the reader raised {type(error).__name__}"
        signal.setitimer(signal.ITIMER_REAL, 0)
        connection.send(answer)


if __name__ == "__main__":
    try:
        _serve(_Connection(socket.socket(fileno=int(sys.argv[1]))))
    except (EOFError, ConnectionError):
        sys.exit(0)
