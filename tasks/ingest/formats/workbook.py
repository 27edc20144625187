"""Spreadsheets. Every sheet with a citation log's header is read, and rows count on from one sheet to the next."""

import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.formats.header import ROWS_TO_SEARCH, find_header, named_rows
from citewatch.tasks.ingest.formats.log import Log, NumberedRecord
from citewatch.tasks.ingest.limits import MAX_WORKBOOK_BYTES


def records(log: Log) -> Iterator[NumberedRecord]:
    try:
        with log.open() as stream:
            _check_size(stream, log.name)
            workbook = CalamineWorkbook.from_filelike(stream)
        sheets = [sheet for name in workbook.sheet_names if (sheet := workbook.get_sheet_by_name(name)).height]
    except (CalamineError, zipfile.BadZipFile):
        raise BadInputError(f"{log.name}: not a workbook that can be read. Unpack it if it is a zip archive.") from None

    heads = [list(islice(sheet.iter_rows(), ROWS_TO_SEARCH)) for sheet in sheets]
    headers = [find_header(head, log.settings) for head in heads]
    best_score = max((score for score, _ in headers), default=0)
    rows_before = 0
    for sheet, head, (score, index) in zip(sheets, heads, headers, strict=True):
        if score == best_score or score > 3:
            rows = islice(enumerate(sheet.iter_rows(), rows_before + 1), index + 1, None)
            yield from named_rows(head[index], rows)
            rows_before += sheet.total_height + 1


def _check_size(stream: IO[bytes], name: str) -> None:
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                raise BadInputError(f"{name}: unpacks to over {MAX_WORKBOOK_BYTES:,} bytes. Save it as CSV.")
    stream.seek(0)
