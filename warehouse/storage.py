"""A folder on a local disk or an object store, with the writes that the store's guarantees rest on."""

import errno
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import fsspec
from fsspec.implementations.local import LocalFileSystem

from citewatch.schemas.errors import BadInputError, CitewatchError

_ADVICE = {
    errno.ENOSPC: "the disk is full. Free some space and run again",
    errno.EDQUOT: "the disk quota is used up. Free some space and run again",
    errno.ENOTDIR: "a part of that path is a file, not a folder",
    errno.EROFS: "it is read-only",
    errno.EACCES: "it is read-only for this user",
    errno.EPERM: "it is read-only for this user",
}


class Folder:
    """Names are relative to the folder, with `/` between their parts."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.location = os.fspath(location)
        if re.match(r"\w+://[^/]*@", self.location):
            raise BadInputError("A store's URL must hold no credentials. Give them in the environment.")
        try:
            self.fs, root = fsspec.url_to_fs(self.location, use_listings_cache=False)
        except ImportError as error:
            raise BadInputError(f"{self.location}: {error}. For S3, install citewatch with its `s3` extra.") from error
        except ValueError as error:
            raise BadInputError(f"{self.location}: {error}") from error
        self.root: str = root.rstrip("/")
        self.is_local = isinstance(self.fs, LocalFileSystem)

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def url(self, name: str) -> str:
        """The file's absolute path, or its URL, for other programs."""
        return self.path(name) if self.is_local else str(self.fs.unstrip_protocol(self.path(name)))

    def names_in(self, subfolder: str) -> list[str]:
        try:
            return sorted(path.rpartition("/")[2] for path in self.fs.ls(self.path(subfolder), detail=False))
        except (FileNotFoundError, NotADirectoryError):
            return []
        except Exception as error:  # the first access, and each kind of storage has errors of its own
            raise CitewatchError(f"Cannot read {self.location}: {error}") from error

    def sizes_under(self, subfolder: str) -> dict[str, int]:
        """The size in bytes of each file, at any depth."""
        try:
            found = self.fs.find(self.path(subfolder), detail=True)
        except Exception as error:
            raise CitewatchError(f"Cannot read {self.location}: {error}") from error
        return {path.removeprefix(f"{self.root}/"): info["size"] for path, info in found.items()}

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.root).free if self.is_local else sys.maxsize

    def has(self, name: str) -> bool:
        """Whether the file exists. Unlike fsspec's `exists`, it raises an error when it cannot tell."""
        try:
            self.fs.info(self.path(name))
        except (FileNotFoundError, NotADirectoryError):
            return False
        except Exception as error:
            raise CitewatchError(f"Cannot read {self.location}: {error}") from error
        return True

    def read(self, name: str) -> bytes:
        return bytes(self.fs.cat_file(self.path(name)))

    def open(self, name: str) -> BinaryIO:
        file: BinaryIO = self.fs.open(self.path(name), "rb")
        return file

    def delete(self, name: str) -> None:
        with self.explaining_write_errors():
            try:
                self.fs.rm_file(self.path(name))
            except (FileNotFoundError, NotADirectoryError):
                return

    @contextmanager
    def writing(self, name: str) -> Iterator[BinaryIO]:
        """Streams a file under a name that no reader knows yet. It is durable when the block ends."""
        with self.explaining_write_errors():
            if self.is_local:
                Path(self.path(name)).parent.mkdir(parents=True, exist_ok=True)
            try:
                with self.fs.open(self.path(name), "wb") as file:
                    yield file
                    if self.is_local:
                        file.flush()
                        os.fsync(file.fileno())
            except BaseException:
                self.delete(name)
                raise

    def replace(self, name: str, content: bytes) -> None:
        """Writes a whole file at once. Readers see the old file or the new one, never a part."""
        with self.explaining_write_errors():
            if not self.is_local:
                self.fs.pipe_file(self.path(name), content)
                return
            with self._draft(name, content) as draft:
                draft.replace(self.path(name))

    def create(self, name: str, content: bytes) -> bool:
        """Writes a whole file unless the name is taken. Of racing writers, exactly one gets True."""
        with self.explaining_write_errors():
            try:
                if self.is_local:
                    with self._draft(name, content) as draft:
                        os.link(draft, self.path(name))
                else:
                    self.fs.pipe_file(self.path(name), content, mode="create")
            except FileExistsError:
                return False
            except OSError:
                # S3 servers differ in the error that they give to the loser of a conditional write.
                if self.is_local or not self.fs.exists(self.path(name)):
                    raise
                return False
        return True

    @contextmanager
    def explaining_write_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = _ADVICE.get(error.errno or 0, error.strerror or str(error))
            raise CitewatchError(f"Cannot write to {self.location}: {cause}. What was committed is whole.") from error

    @contextmanager
    def _draft(self, name: str, content: bytes) -> Iterator[Path]:
        draft = f"{name}.{uuid.uuid4().hex}.draft"
        with self.writing(draft) as file:
            file.write(content)
        try:
            yield Path(self.path(draft))
        finally:
            self.delete(draft)
