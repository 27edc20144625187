"""The hashes that name things. Each is the sha256 of its parts, one a line, in UTF-8."""

from collections.abc import Iterable
from datetime import date
from hashlib import sha256


def digest(*parts: str) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()


def citation_id(url: str, quote: str | None, day: date, document_sha256: str | None = None) -> str:
    """A logged document is a part of its citation, since one id may stand for several texts."""
    if document_sha256:
        return digest(url, quote or "", day.isoformat(), document_sha256)
    return digest(url, quote or "", day.isoformat())


def sample_sha256(sorted_ids: Iterable[str]) -> str:
    """The same as `sha256sum` of a file with one id a line."""
    running = sha256()
    for an_id in sorted_ids:
        running.update(f"{an_id}\n".encode())
    return running.hexdigest()
