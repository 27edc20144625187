"""A real PostgreSQL server on loopback, with a password."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pg8000.native

from tests.support.programs import free_ports, serving


@dataclass(frozen=True)
class Postgres:
    port: int
    user: str = "citewatch"
    password: str = "test-only-password"

    @property
    def url(self):
        """Without the password."""
        return f"postgresql://{self.user}@127.0.0.1:{self.port}/postgres"

    def run(self, sql, **parameters):
        with pg8000.native.Connection(
            self.user, host="127.0.0.1", port=self.port, database="postgres", password=self.password
        ) as connection:
            return connection.run(sql, **parameters)


def _programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert found, "PostgreSQL's initdb is neither on PATH nor in /usr/lib/postgresql"
    return Path(found).resolve().parent


@contextmanager
def postgres_server():
    programs = _programs()
    server = Postgres(*free_ports(1))
    with tempfile.TemporaryDirectory(prefix="citewatch-postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(server.password)
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        initdb = [programs / "initdb", "-D", "data", "-U", server.user, "--pwfile=password", "--auth=scram-sha-256"]
        subprocess.run([*initdb, "-E", "UTF8", "--no-locale", "--no-sync"], check=True, capture_output=True, **options)
        with serving(
            [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(server.port), "-k", ""],
            log=folder / "log",
            is_ready=lambda: server.run("SELECT 1"),
            stop_signal=signal.SIGINT,
            **options,
        ):
            yield server
