"""What freezing leaves to later steps. It is committed with the rows, so that a killed run cannot forget it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import orjson


@dataclass(frozen=True)
class Pending:
    """A list of pairs of strings, kept in one of the store's cursors."""

    cursor: str

    def read(self, cursors: Mapping[str, str]) -> list[tuple[str, str]]:
        return [(first, second) for first, second in orjson.loads(cursors.get(self.cursor, "[]"))]

    def adding(self, cursors: Mapping[str, str], pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
        return self._moved(cursors, {*self.read(cursors), *pairs})

    def removing(self, cursors: Mapping[str, str], pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
        return self._moved(cursors, set(self.read(cursors)).difference(pairs))

    def _moved(self, cursors: Mapping[str, str], pairs: set[tuple[str, str]]) -> dict[str, str]:
        return {} if pairs == set(self.read(cursors)) else {self.cursor: orjson.dumps(sorted(pairs)).decode()}


LOGS_GONE = Pending("citewatch:logs_gone")  # a source and a file, until an alert has told of them
SNIPPETS_QUOTED = Pending("citewatch:snippets_quoted")  # a sample and a citation, until it is counted as a quote
