"""Copies data files, changed or merged, in bounded memory."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.data_files import ROW_GROUP_BYTES
from citewatch.warehouse.storage import Folder


def row_groups(folder: Folder, data_file: DataFile, columns: list[str] | None = None) -> Iterator[pa.Table]:
    with folder.open(data_file.path) as file:
        parquet = pq.ParquetFile(file)
        for group in range(parquet.num_row_groups):
            yield parquet.read_row_group(group, columns)


def regrouped(groups: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
    """Joins small row groups into ones that scan well."""
    gathered: list[pa.Table] = []
    size_bytes = 0
    for group in groups:
        gathered.append(group)
        size_bytes += group.nbytes
        if size_bytes >= ROW_GROUP_BYTES:
            yield from pa.concat_tables(gathered).combine_chunks().to_batches()
            gathered, size_bytes = [], 0
    if gathered:
        yield from pa.concat_tables(gathered).combine_chunks().to_batches()
