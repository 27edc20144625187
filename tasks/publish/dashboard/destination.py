"""The folder that a dashboard is published in.

Every file but `index.html` is named for its content, and is written before the index that names it. So a reader,
or a kill, meets the old dashboard or the new one.
"""

import fcntl
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from citewatch.schemas.errors import BadInputError
from citewatch.warehouse.storage import Folder

INDEX = "index.html"
FILES = "citewatch-files"
GENERATOR = b'<meta name="generator" content="citewatch">'

_DRAFT = r"\.[0-9a-f]{32}\.draft"
_OWN_FILE = re.compile(rf"(?P<family>[a-z]+-[0-9a-f]{{20}})(-[a-z]+-\d+)?\.(js|csv)(?P<draft>{_DRAFT})?")
_INDEX_DRAFT = re.compile(re.escape(INDEX) + _DRAFT)


def family_of(role: str, fingerprint: bytes) -> str:
    """Names a family: the files that are kept and deleted together. Their names all start with this."""
    return f"{role}-{sha256(fingerprint).hexdigest()[:20]}"


class Destination:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._present = set(folder.names_in(FILES))
        self._families: set[str] = set()
        self.index = folder.read(INDEX) if INDEX in folder.names_in("") else None
        self.url = folder.url(INDEX)
        if self.index is not None and GENERATOR not in self.index:
            raise BadInputError(f"{self.url} is not a citewatch dashboard, so it stays. Name another folder.")

    def keep(self, family: str) -> bool:
        """Marks a family as in use. Returns whether it is complete, which `<family>.js`, written last, shows."""
        self._families.add(family)
        return f"{family}.js" in self._present

    def write(self, name: str, content: bytes) -> None:
        self._folder.replace(f"{FILES}/{name}", content)

    def add(self, role: str, content: bytes, suffix: str = "js") -> str:
        """Writes a file that stands alone, and returns the link to it."""
        family = family_of(role, content)
        self.keep(family)
        if (name := f"{family}.{suffix}") not in self._present:
            self.write(name, content)
        return f"{FILES}/{name}"

    def replace_index(self, index: bytes) -> None:
        if index != self.index:
            self._folder.replace(INDEX, index)

    def delete_leftovers(self) -> None:
        """Deletes drafts and unused families. `<family>.js` goes first, so no half-deleted family looks complete."""
        for name in sorted(self._present, key=len):
            if (own := _OWN_FILE.fullmatch(name)) and (own["draft"] or own["family"] not in self._families):
                self._folder.delete(f"{FILES}/{name}")
        for name in filter(_INDEX_DRAFT.fullmatch, self._folder.names_in("")):
            self._folder.delete(name)


@contextmanager
def publishing_in(location: str) -> Iterator[Destination]:
    """Opens the folder. On a local disk it is locked, so that two publishers cannot delete each other's files."""
    folder = Folder(location)
    if not folder.is_local:
        yield Destination(folder)
        return
    path = Path(folder.path(""))
    if path.is_file():
        raise BadInputError(f"{location} is a file, and the dashboard needs a folder.")
    with folder.explaining_write_errors():
        path.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems cannot lock a folder
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield Destination(folder)
    finally:
        os.close(descriptor)
