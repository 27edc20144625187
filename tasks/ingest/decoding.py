"""Text from the bytes of a file that a person saved: UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends."""

import codecs
import io
from typing import IO

import charset_normalizer

from citewatch.schemas.errors import BadInputError

# Left to choose among all encodings, charset-normalizer takes Windows-1252 for Windows-1250.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SAMPLE_BYTES = 64 * 1024
_AS_WINDOWS_1252 = "citewatch.windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """The library sees only a file's start, and a Windows-1252 file may have its first accent after that."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)


def decode_text(data: bytes, name: str) -> str:
    """The whole of a small file, with `\\n` for every line end. `name` is for the error message."""
    return open_text(io.BytesIO(data), name).read()


def open_text(stream: IO[bytes], name: str) -> io.TextIOWrapper:
    """A seekable stream as text, with `\\n` for every line end."""
    matches = charset_normalizer.from_bytes(_sample(stream), cp_isolation=_ENCODINGS)
    # Valid UTF-8 is no accident, though the library ranks it second where it has a few rare Chinese characters.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise BadInputError(f"{name}: not text in one of UTF-8, UTF-16, UTF-32 and Windows-1252. Save it as UTF-8.")
    if match.encoding == "utf_8":
        return io.TextIOWrapper(stream, "utf-8-sig", _AS_WINDOWS_1252)
    return io.TextIOWrapper(stream, match.encoding, "replace")


def _sample(stream: IO[bytes]) -> bytes:
    """The stream's start, cut between two characters in any of the encodings."""
    start = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    ends = range(len(start) - len(start) % 4, 0, -4)
    return start[: next((end for end in ends if start[end - 2 : end].isascii()), len(start))]
