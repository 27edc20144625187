import csv
import gzip
import io
import json
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.decoding import decode_text
from citewatch.tasks.ingest.files import zstd
from citewatch.tasks.ingest.formats import json_document
from tests.support.logs import QUOTE, A, B, json_lines, read, rejects, rows

EXPECTED = [
    ('The café said "no", and – twice – “never”; not at all', A, datetime(2026, 3, 14, 9, 30, tzinfo=UTC)),
    ("A line that breaks\nin the middle", B, datetime(2026, 3, 2, 23, 10, tzinfo=UTC)),
    (None, A, datetime(2026, 3, 25, tzinfo=UTC)),
]
HEADER = ["quote", "url", "timestamp"]
CELLS = [[quote, url, time.isoformat()] for quote, url, time in EXPECTED]
RECORDS = [dict(zip(HEADER, cells, strict=True)) for cells in CELLS]


def table(*lines, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(lines)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for lines in sheets:
        sheet = book.create_sheet()
        for line in lines:
            sheet.append(line)
    book.save(data := io.BytesIO())
    return data.getvalue()


def parquet(records, schema=None):
    pq.write_table(pa.Table.from_pylist(records, schema), data := io.BytesIO())
    return data.getvalue()


CSV = table(HEADER, *CELLS)
JSONL = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
TYPED = [[quote, url, time.replace(tzinfo=None)] for quote, url, time in EXPECTED]
TITLES = [["Citations, March"], ["Source", "export"], []]
TEXTS = {
    "csv": CSV,
    "json by columns": json.dumps({key: {n: row[key] for n, row in enumerate(RECORDS)} for key in HEADER}),
    "json of lists": json.dumps({key: [row[key] for row in RECORDS] for key in HEADER}, indent=1),
    "json with a header": json.dumps({"columns": HEADER, "data": CELLS}, indent=1),
    "semicolons": "sep=;\n" + table(HEADER, *CELLS, delimiter=";"),
    "tabs": table(HEADER, *CELLS, delimiter="\t"),
    "titles and empty rows": table(*TITLES, [" Quote ", "URL", "TimeStamp"], [], CELLS[0], ["", "", ""], *CELLS[1:]),
    "spaces around cells": table(HEADER, *CELLS, quoting=csv.QUOTE_ALL)
    .replace('","', '" , "')
    .replace('"no"" , "', '"no"","'),
    "joined files": table(HEADER, CELLS[0], HEADER, *CELLS[1:]),
    "jsonl": JSONL,
    "jsonl from a chat": f"```json\n// citations\n{JSONL.replace('}', '},')}\n```",
    "array": json.dumps(RECORDS),
    "array of lines": "[\n" + JSONL.replace("}", "},") + "]",
    "envelope": json.dumps({"count": 3, "data": RECORDS, "links": {"next": None}}, indent=2),
    "envelope on a line": json.dumps({"count": 3, "results": RECORDS}),
    "documents": "".join(json.dumps(record, indent=2) for record in RECORDS),
}
SAVINGS = {
    "plain": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac, no last line end": lambda text: text.strip("\n").replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-32": lambda text: text.encode("utf-32"),
    "utf-16 without bom": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
}
NANOSECONDS = pa.schema([("quote", pa.binary()), ("url", pa.string()), ("timestamp", pa.timestamp("ns", "Asia/Tokyo"))])
BINARIES = {
    "xlsx": lambda: workbook([HEADER, *TYPED]),
    "xlsx with notes": lambda: workbook([["Notes"], ["See the link"]], [*TITLES, HEADER, [], *CELLS]),
    "xlsx of two sheets": lambda: workbook([HEADER, TYPED[0]], [HEADER, *TYPED[1:]]),
    "parquet": lambda: parquet([dict(zip(HEADER, row, strict=True)) for row in EXPECTED], NANOSECONDS),
    "nested parquet": lambda: gzip.compress(parquet([{"citations": RECORDS}])),
}


def check(items):
    assert [(row.quote, row.url, row.cited_at) for row in rows(items)] == EXPECTED
    assert rejects(items) == []


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_text_gives_the_same_rows_however_it_was_saved(tmp_path, name, saving):
    check(read(tmp_path, SAVINGS[saving](TEXTS[name])))


@pytest.mark.parametrize("name", BINARIES)
def test_workbook_and_parquet_give_the_same_rows(tmp_path, name):
    check(read(tmp_path, BINARIES[name]()))


@pytest.mark.parametrize("chunk_chars", [1, 7, 64])
def test_json_is_the_same_wherever_its_chunks_end(tmp_path, monkeypatch, chunk_chars):
    monkeypatch.setattr(json_document, "_CHUNK_CHARS", chunk_chars)
    check(read(tmp_path, TEXTS["envelope"]))


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (TEXTS["titles and empty rows"], [6, 8, 10]),
        (TEXTS["jsonl from a chat"], [3, 4, 5]),
        (TEXTS["envelope"], [4, 9, 14]),
        (workbook([[], [], [None, *HEADER], *([None, *cells] for cells in CELLS)]), [4, 5, 6]),
    ],
    ids=["csv", "jsonl", "json", "xlsx"],
)
def test_row_keeps_the_line_on_which_it_starts(tmp_path, content, lines):
    assert [row.line for row in rows(read(tmp_path, content))] == lines


def test_marks_in_an_unquoted_table_stay_in_the_quote(tmp_path):
    assert rows(read(tmp_path, f'quote\turl\n"No" is what she said\t{A}\n'))[0].quote == '"No" is what she said'


def test_half_a_surrogate_pair_becomes_valid_text(tmp_path):
    assert rows(read(tmp_path, json_lines({"url": A, "quote": "cut \ud83d"})))[0].quote == "cut \ufffd"


def test_format_can_be_forced(tmp_path):
    assert [row.quote for row in rows(read(tmp_path, f"url,quote\n{A} ,said\n", format="markdown"))] == [None]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-32"])
@pytest.mark.parametrize(
    "start", ["plain words\n" * 9000, *("x" * n + "Die Fähre fährt. " * 9000 for n in range(4))], ids=len
)
def test_long_file_is_read_right_wherever_its_accents_fall(start, encoding):
    assert decode_text(f"{start}café".encode(encoding), "f") == f"{start}café"


def test_utf_8_with_a_few_rare_characters_is_not_taken_for_windows_1252():
    text = json_lines(*[{"url": A, "quote": QUOTE}] * 8) + '{"quote": "盯镰彻咕盯镰 and so on"}\n'
    assert decode_text(text.encode(), "f") == text


def test_half_written_character_costs_only_its_own_row(tmp_path):
    items = read(tmp_path, JSONL.encode() + '{"quote": "café'.encode()[:-1])
    assert [row.quote for row in rows(items)] == [quote for quote, _, _ in EXPECTED]
    assert [line for line, _ in rejects(items)] == [4]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Прилив дважды в сутки", "cp1251"), ("港のフェリー会社は夕方の便を二本増やす予定です。", "shift_jis")],
)
def test_other_legacy_encoding_is_refused_not_misread(text, encoding):
    with pytest.raises(BadInputError, match="Save it as UTF-8"):
        decode_text(text.encode(encoding), "f")
