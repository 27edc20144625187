"""The DuckDB instances that answer for one store. Starting one takes longer than most of a night's queries."""

import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import duckdb

from citewatch.schemas.errors import CitewatchError
from citewatch.warehouse.statements import statement
from citewatch.warehouse.storage import Folder


class _Engine(NamedTuple):
    root: duckdb.DuckDBPyConnection
    resources: ExitStack


class Engines:
    """Lends connections. No two share an instance at one time, so each has the whole of the memory limit."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._idle: list[_Engine] = []
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def connection(self, *, unlimited: bool) -> Iterator[duckdb.DuckDBPyConnection]:
        """To an empty database. `unlimited` gives an instance of its own, with all the machine's memory and cores."""
        try:
            with self._own() if unlimited else self._borrowed() as connection:
                connection.execute(statement("steps/engine/session"))
                yield connection
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            cause, location = str(error).partition("\n")[0], self._folder.location
            raise CitewatchError(
                f"Cannot read {location}: {cause}\nCheck it with: citewatch verify --store {location}"
            ) from error

    @contextmanager
    def _own(self) -> Iterator[duckdb.DuckDBPyConnection]:
        engine = self._start()
        with engine.resources:
            yield engine.root

    @contextmanager
    def _borrowed(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            engine = self._idle.pop()
        except IndexError:
            engine = self._start()
            engine.root.execute(statement("steps/engine/limits"))
        with ExitStack() as unless_sound:  # an error may have left it unusable
            unless_sound.push(engine.resources)
            with engine.root.cursor() as connection:
                yield connection.execute(statement("steps/engine/open_scratch"))
            engine.root.execute(statement("steps/engine/drop_scratch"))
            unless_sound.pop_all()
        self._idle.append(engine)

    def _start(self) -> _Engine:
        with ExitStack() as resources:
            config: dict[str, Any] = {
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "enable_external_file_cache": not self._folder.is_local,  # the system caches a disk better
                "temp_directory": resources.enter_context(tempfile.TemporaryDirectory(prefix="citewatch-")),
            }
            root = resources.enter_context(duckdb.connect(config=config))
            if not self._folder.is_local:
                root.register_filesystem(self._folder.fs)
            return _Engine(root, resources.pop_all())


def _close_all(idle: list[_Engine]) -> None:
    while idle:
        idle.pop().resources.close()
