"""Reads archived bodies, and says which ones the archive holds.

An index lists the bodies of each data file, so that a night need not open years of them. Those files never change, so
an entry is never wrong: the commit log says which entries count, and the files that have none yet are read.
"""

from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import md5

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.progress import log
from citewatch.schemas.tables import BODIES
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.data_files import row_groups, take_rows
from citewatch.warehouse.locks import reading
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store

INDEX = "cache/bodies.parquet"
_FILES_WORTH_A_REWRITE = 32
_KEY = pa.binary(16)  # half the size of a sha256, so that years of them fit in memory


class ArchivedBodies:
    """Which bodies the archive held when this object was made."""

    def __init__(self, store: Store) -> None:
        folder = store.folder
        with reading(folder):
            files = store.snapshot().files_of(BODIES.name)
            indexed = _read_index(folder)
            keys = {}
            for file in files:
                with _unless_damaged(folder, file):
                    keys[file.path] = indexed.get(file.path) or _keys_in(folder, file)
        if len(keys.keys() ^ indexed.keys()) >= _FILES_WORTH_A_REWRITE:
            with suppress(CitewatchError):  # it only saves time
                _write_index(folder, keys)
        self._keys = pa.chunked_array(map(_as_array, keys.values()), _KEY)

    def lacking(self, hashes: Sequence[str]) -> list[str]:
        """Those of the hashes whose body is not archived."""
        offered = {_key(body_sha256): body_sha256 for body_sha256 in hashes}
        held = self._keys.filter(pc.is_in(self._keys, pa.array(offered, _KEY)))
        return sorted(offered[key] for key in offered.keys() - held.to_pylist())


def _key(body_sha256: str) -> bytes:
    return md5(body_sha256.encode(), usedforsecurity=False).digest()


def _as_array(keys: bytes) -> pa.Array:
    return pa.Array.from_buffers(_KEY, len(keys) // _KEY.byte_width, [None, pa.py_buffer(keys)])


def _keys_in(folder: Folder, data_file: DataFile) -> bytes:
    groups = row_groups(folder, data_file, ["body_sha256"])
    return b"".join(_key(body_sha256) for group in groups for body_sha256 in group["body_sha256"].to_pylist())


@contextmanager
def _unless_damaged(folder: Folder, data_file: DataFile) -> Iterator[None]:
    """Warns of a file that cannot be read, and goes on as if its bodies were not archived."""
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        advice = f"Check the store with: citewatch verify --store {folder.location}"
        log.warning("Cannot read the bodies in %s: %s. %s", folder.url(data_file.path), error, advice)


def _read_index(folder: Folder) -> dict[str, bytes]:
    """Empty if it is missing or damaged."""
    try:
        index = pq.ParquetFile(pa.BufferReader(folder.read(INDEX)), page_checksum_verification=True).read()
        return dict(zip(index["path"].to_pylist(), index["keys"].to_pylist(), strict=True))
    except (OSError, KeyError, ValueError, pa.ArrowException):
        return {}


def _write_index(folder: Folder, keys: dict[str, bytes]) -> None:
    index = pa.table({"path": pa.array(keys, pa.string()), "keys": pa.array(keys.values(), pa.large_binary())})
    content = pa.BufferOutputStream()
    pq.write_table(
        index, content, compression="none", use_dictionary=False, write_statistics=False, write_page_checksum=True
    )
    folder.replace(INDEX, content.getvalue().to_pybytes())


def read_bodies(store: Store, hashes: Collection[str]) -> Generator[tuple[str, bytes], None, None]:
    """Each of these bodies that the store holds, once, newest first."""
    wanted = {(body_sha256,) for body_sha256 in hashes}
    with reading(store.folder):
        for data_file in reversed(store.snapshot().files_of(BODIES.name)):
            if not wanted:
                return
            with _unless_damaged(store.folder, data_file):
                for row in take_rows(store.folder, data_file, ["body_sha256"], wanted, ["body"]):
                    yield row["body_sha256"], row["body"]
