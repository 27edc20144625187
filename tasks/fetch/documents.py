"""The user's own documents as replies: a text that a log row held, or a file in one of the named folders."""

import mimetypes
import os
import posixpath
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import unquote

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.replies import FOLDER, LOG, Reply
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.codings import too_large
from citewatch.tasks.fetch.failures import FetchError, one_line
from citewatch.warehouse.storage import Folder

_WEB_URL = re.compile(r"https?:", re.IGNORECASE)
_FILE_URL = re.compile(r"file:(?://(?:localhost)?)?(?=/)", re.IGNORECASE)
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)://", re.IGNORECASE)
_QUERY_OR_FRAGMENT = re.compile(r"[?#].*", re.DOTALL)


def logged_reply(url: str, body: bytes | None) -> Reply:
    """The text that a log gave for this URL or id, in UTF-8. None if the store has it no more."""
    now = datetime.now(UTC)
    if body is None:
        return Reply(url, now, failure=Outcome.NO_DOCUMENT, detail="the logged text was erased or lost", origin=LOG)
    return Reply(url, now, HTTPStatus.OK, (("content-type", "text/plain; charset=utf-8"),), body, origin=LOG)


def is_for_folders(url: str, settings: FetchSettings) -> bool:
    """Whether the URL is looked for in the folders, and not on the web."""
    return bool(settings.documents) and not _WEB_URL.match(url)


class DocumentFolders:
    """Reads what is under the folders of `fetch.documents`, and nothing else. Safe in threads."""

    def __init__(self, settings: FetchSettings) -> None:
        """Raises BadInputError for a folder that is not there, so that a slip does not make a night unreadable."""
        self._folders = [_existing_folder(location) for location in settings.documents]
        self._max_size_bytes = settings.max_size_bytes

    def reply(self, url: str) -> Reply:
        """The file from the first folder that has it. Never raises: what went wrong is the reply's `failure`."""
        now = datetime.now(UTC)
        try:
            path, body = self._read(url)
        except FetchError as error:
            failure = error.failure
            return Reply(url, now, failure=str(failure.outcome), detail=one_line(failure.detail), origin=FOLDER)
        media_type = "text/markdown" if path.lower().endswith((".md", ".markdown")) else mimetypes.guess_type(path)[0]
        headers = (("content-type", media_type),) if media_type else ()
        return Reply(url, now, HTTPStatus.OK, headers, body, origin=FOLDER)

    def _read(self, url: str) -> tuple[str, bytes]:
        for folder in self._folders:
            # A name may hold % and # as themselves, so the URL is first taken as it stands.
            for spelling in dict.fromkeys([url, bare := _QUERY_OR_FRAGMENT.sub("", url), unquote(bare)]):
                for path in _paths_on_disk(folder, spelling) if folder.is_local else _object_names(folder, spelling):
                    if (body := self._read_file(folder, path)) is not None:
                        return path, body
        raise FetchError(Outcome.NO_DOCUMENT, "no such file is inside the folders of --documents")

    def _read_file(self, folder: Folder, path: str) -> bytes | None:
        try:
            info = folder.fs.info(path)
            if info["type"] != "file":
                return None
            if info["size"] <= self._max_size_bytes:
                return bytes(folder.fs.cat_file(path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except Exception as error:  # each kind of storage has errors of its own, and a later try may fare better
            raise FetchError(Outcome.NETWORK, f"the file could not be read: {error}") from None
        raise too_large(self._max_size_bytes)


def _existing_folder(location: str) -> Folder:
    folder = Folder(location)
    if not folder.fs.isdir(folder.root or "/"):
        raise BadInputError(f"{location}: no such folder can be read. Check --documents (the setting fetch.documents).")
    return folder


def _paths_on_disk(folder: Folder, url: str) -> Iterator[str]:
    """The files that the URL may mean, from the folder or from the working directory, with all links followed."""
    path = url[found.end() :] if (found := _FILE_URL.match(url)) else url
    if _SCHEME.match(path) or "\0" in path:
        return
    root = os.path.realpath(folder.root or "/")
    for real in dict.fromkeys(os.path.realpath(Path(start, path)) for start in (root, os.curdir)):
        if os.path.commonpath([root, real]) == root and os.path.isfile(real):  # noqa: PTH113 (it never raises)
            yield real


def _object_names(folder: Folder, url: str) -> Iterator[str]:
    """The name in the folder's storage that the URL means, if it is under the folder."""
    root, protocols = folder.root.strip("/"), folder.fs.protocol
    scheme = _SCHEME.match(url)
    if scheme and scheme[1].lower() not in ([protocols] if isinstance(protocols, str) else protocols):
        return
    name = posixpath.normpath(url[scheme.end() :].lstrip("/") if scheme else posixpath.join(root, url))
    prefix = f"{root}/" if root else ""
    if name.startswith(prefix) and ".." not in re.split(r"[/\\]", name):
        yield folder.path(name.removeprefix(prefix))
