"""Read the logs that the user names."""

import json
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.log_rows import LogItem, Reject
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.records import rows_of


def read_logs(names: Sequence[str], settings: LogSettings) -> Iterator[LogItem]:
    for name in names:
        if not Path(name).is_file():
            raise BadInputError(f"{name}: no such file.")
        with Path(name).open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.strip():
                    continue
                try:
                    rows = rows_of(json.loads(line), settings)
                except ValueError:
                    rows = []
                if not rows:
                    yield Reject(name, number, "no citation", sha256(line).hexdigest())
                for row in rows:
                    row.source, row.line = name, number
                    yield row
