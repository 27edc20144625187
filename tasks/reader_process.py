"""A process that examines batches of replies, so that a document which hangs or crashes it costs one page."""

import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings.read import ReadSettings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.examine import Examined, Question, examine

_SEND_BUFFER_BYTES = 4 << 20  # a batch then takes few turns of each process; the system may allow less
_FIRST_QUESTION = Reply("http://start.invalid/", datetime.now(UTC), 200, body=b"<title>a</title><p>a"), ["a " * 20]


class _ReadingFailedError(Exception):
    pass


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
    """One thread at a time may `examine`; any thread may `close`.

    It is a plain subprocess, because `multiprocessing` would import the caller's main module again, and cannot be
    used from the daemon processes in which Dask runs tasks.
    """

    def __init__(self, settings: ReadSettings) -> None:
        self._settings = settings
        self._closed = False
        self._changing = threading.Lock()
        self._start()

    def examine(self, questions: Sequence[Question]) -> list[Examined]:
        try:
            return self._ask(questions)
        except _ReadingFailedError as failure:
            if len(questions) > 1:
                return [examined for question in questions for examined in self.examine([question])]
            return [self._give_up(questions[0], str(failure))]

    def close(self) -> None:
        with self._changing:
            self._closed = True
            self._process.kill()
            self._process.wait()

    def _give_up(self, question: Question, cause: str) -> Examined:
        reply, quotes = question
        try:
            (examined,) = self._ask([(replace(reply, failure=Outcome.READER_FAILED, detail=cause), quotes)])
        except _ReadingFailedError as failure:  # with no page to read, so the fault is not the page's
            raise CitewatchError(f"Pages cannot be read: {failure}.") from None
        return examined

    def _ask(self, questions: Sequence[Question]) -> list[Examined]:
        if self._process.poll() is not None:  # it died while it waited, so no page is to blame
            self._restart()
        try:
            self._connection.send((questions, self._settings))
            answer: list[Examined] | str = self._connection.recv()
        except (EOFError, OSError):
            answer = self._restart()
        if isinstance(answer, str):
            raise _ReadingFailedError(answer)
        return answer

    def _restart(self) -> str:
        """Replaces the dead process, and says what it died of."""
        status = self._process.wait()
        self._connection.close()
        with self._changing:
            if self._closed:
                raise CitewatchError("The page reader was stopped.")
            self._start()
        if status == -signal.SIGALRM:
            return f"reading took over {self._settings.deadline_s:g} s"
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


def _serve(connection: _Connection) -> None:
    """Ends when the other side goes, however that happens."""
    examine([_FIRST_QUESTION], ReadSettings())  # what it loads does not count against a page's deadline
    while True:
        questions, settings = connection.recv()
        # No handler is set, so the alarm kills the process even inside a parser's C code.
        signal.setitimer(signal.ITIMER_REAL, settings.deadline_s)
        answer: list[Examined] | str
        try:
            answer = examine(questions, settings)
        except Exception as error:
            answer = f"the reader raised {type(error).__name__}"
        signal.setitimer(signal.ITIMER_REAL, 0)
        connection.send(answer)


if __name__ == "__main__":
    try:
        _serve(_Connection(socket.socket(fileno=int(sys.argv[1]))))
    except (EOFError, ConnectionError):
        sys.exit(0)
