"""Text from the bytes of a file that a person saved: UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends.

charset-normalizer is not used, because it knows no mixed encodings. For one stray byte or half-written character it
refuses a whole UTF-8 log, or reads it as Windows-1252, which spoils every quote with an accent.
"""

import codecs
import io
import re
from typing import IO

from citewatch.schemas.errors import BadInputError

_HEAD_BYTES = 256 * 1024
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
_AS_WINDOWS_1252 = "citewatch.windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)


def decode_text(data: bytes, name: str) -> str:
    """The whole of a small file, with `\\n` for every line end. `name` is for the error message."""
    return open_text(io.BytesIO(data), name).read()


def open_text(stream: IO[bytes], name: str) -> io.TextIOWrapper:
    """A seekable stream as text, with `\\n` for every line end."""
    encoding = _encoding_of(stream.read(_HEAD_BYTES), name)
    stream.seek(0)
    # A file that was edited on two systems holds stray Windows-1252 bytes in the midst of its UTF-8.
    errors = _AS_WINDOWS_1252 if encoding.startswith("utf-8") else "replace"
    return io.TextIOWrapper(stream, encoding, errors)


def _encoding_of(head: bytes, name: str) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    even_nuls, odd_nuls = head[::2].count(0), head[1::2].count(0)
    if abs(even_nuls - odd_nuls) > len(head) / 8:
        return "utf-16-be" if even_nuls > odd_nuls else "utf-16-le"

    runs = _HIGH_BYTES.findall(head)
    foreign = [run for run in runs if not _is_utf8(run)]
    if not foreign or len(foreign) < len(runs) / 2:
        return "utf-8"
    # Western text has an accent here and there. Other scripts read as Windows-1252 would fail every quote.
    if sum(len(run) for run in foreign if len(run) > 3) > max(sum(map(len, foreign)) / 2, 4):
        raise BadInputError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return "cp1252" if len(foreign) > len(runs) * 0.9 else "utf-8"


def _is_utf8(run: bytes) -> bool:
    try:
        _, used = codecs.utf_8_decode(run, "strict", False)  # The head may end inside a character.
    except UnicodeDecodeError:
        return False
    return used > 0
