"""How large the parts of a log may be, and what becomes of a row that cannot be read."""

from typing import NamedTuple

MAX_RECORD_CHARS = 32_000_000
MAX_NESTING = 64
MAX_QUOTE_CHARS = 20_000
MAX_CLAIM_CHARS = 20_000
MAX_URL_CHARS = 16_000
MAX_LABEL_CHARS = 200
MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked

TOO_LONG = f"longer than {MAX_RECORD_CHARS:,} characters"
TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
NO_URL = "it has no URL"
DOCUMENT_WITHOUT_URL = "it cites a document that has no URL"
UNKNOWN_SHAPE = "it holds citations in a shape that citewatch does not know"
CUT_OFF = "the file ends in the middle of this row"


class BrokenRecord(NamedTuple):
    """Stands in for a record that its format could not parse. Of `raw`, only a hash is kept."""

    cause: str
    raw: str


class UnreadableRowError(Exception):
    """One row is rejected. The message is the cause, and holds nothing of the row."""
