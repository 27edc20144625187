"""Citations in one response or record that is already in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, is_dataclass
from enum import Enum

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.log_rows import LogRow, Reject
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.decoding import decode_text
from citewatch.tasks.ingest.limits import DOCUMENT_WITHOUT_URL, MAX_NESTING, TOO_DEEP
from citewatch.tasks.ingest.providers.messages import is_content
from citewatch.tasks.ingest.rows import RowReader

SOURCE = "<memory>"


def rows_of(value: object, settings: LogSettings) -> list[LogRow]:
    """The citations in a provider's response, its stream events, an answer's text, or mappings of `url` and `quote`.

    A response that cites nothing gives no rows. Anything that a log would have rejected is a `BadInputError`.
    Each item of a list is read as a line of a log, and a row's `line` is its item's number.
    """
    plain = _plain(value, 0)
    inputs = plain if isinstance(plain, list) and not is_content(plain) else [plain]
    if any(isinstance(each, dict) and each.get("claim") for each in inputs):  # nothing is stored, so no need to opt in
        settings = settings.model_copy(update={"claims": True})
    reader = RowReader(SOURCE, settings)
    items = list(reader.read(enumerate(inputs, 1)))
    for item in items:
        if isinstance(item, Reject) and item.cause != DOCUMENT_WITHOUT_URL:
            raise BadInputError(
                f"This is no citation and no provider's response: {item.cause} ({reader.summary.seen})."
            )
    return [item for item in items if isinstance(item, LogRow)]


def _plain(value: object, depth: int) -> object:
    """Converts the objects of an SDK to plain JSON values."""
    if depth > MAX_NESTING:
        raise BadInputError(f"This response is {TOO_DEEP}.")
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, bytes):
        return value if depth else decode_text(value, SOURCE)
    if callable(dump := getattr(value, "model_dump", None) or getattr(value, "to_dict", None)):
        value = dump()
    elif is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(member, depth + 1) for key, member in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(item, depth + 1) for item in value]
    return value
