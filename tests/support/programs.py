"""Start another program as a server on loopback, and stop it again."""

import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in sockets]


@contextmanager
def serving(command, *, log, is_ready, stop_signal, timeout_s=120, **popen_options):
    """Run `command` while the block lasts. `is_ready` may raise until the server answers."""
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **popen_options)
    try:
        deadline = time.monotonic() + timeout_s
        while True:
            try:
                is_ready()
                break
            except Exception as error:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}") from error
                time.sleep(0.2)
        yield
    finally:
        process.send_signal(stop_signal)
        process.wait()
