"""One answer in markdown or plain text."""

import re
from collections.abc import Iterator

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.advice import NoCitationsError
from citewatch.tasks.ingest.answers.data import is_mostly_data
from citewatch.tasks.ingest.answers.marks import without_code
from citewatch.tasks.ingest.decoding import open_text
from citewatch.tasks.ingest.formats.log import Log, NumberedRecord
from citewatch.tasks.ingest.limits import MAX_RECORD_CHARS, TOO_LONG


def records(log: Log) -> Iterator[NumberedRecord]:
    with open_text(log.open(), log.name) as text:
        answer = text.read(MAX_RECORD_CHARS + 1)
    if len(answer) > MAX_RECORD_CHARS:
        raise BadInputError(f"{log.name}: as one answer it is {TOO_LONG}. If it is a table, name its --format.")
    if re.search(r"[\0-\x08]", answer.strip("\0")):
        raise NoCitationsError(f"{log.name}: not text, and not in a known format.")
    if not log.settings.format and is_mostly_data(re.sub(r"`[^`\n]++`", "", without_code(answer))):
        raise NoCitationsError(
            f"{log.name}: this looks like data, but is no JSON and no table. Remove any text around the JSON, "
            "or read it as an answer with --format markdown."
        )
    if answer.strip():
        yield 1, answer
