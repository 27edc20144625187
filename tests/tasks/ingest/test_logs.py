import gzip
import json
import os
import sys

import fsspec
import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.formats import json_document, log
from citewatch.tasks.ingest.limits import MAX_QUOTE_CHARS
from citewatch.tasks.ingest.logs import read_logs
from tests.support import provider_logs
from tests.support.logs import QUOTE, A, B, C, hints, json_lines, pairs, read, rejects, rows

GOOD = json_lines({"url": A, "quote": QUOTE})
MARKER = "PRIVATEMARKER"


def read_names(*names):
    return list(read_logs([str(name) for name in names], LogSettings()))


def test_folder_and_glob_give_their_logs_in_order(tmp_path):
    folder = tmp_path / "logs [old]"
    (folder / "deep").mkdir(parents=True)
    for name, url in (("deep/b.jsonl", B), ("a.jsonl", A), (".hidden", C), ("README.md", C)):
        (folder / name).write_text(json_lines({"url": url}))
    (folder / "notes.txt").write_text("Nothing here.")
    assert [row.url for row in rows(read_names(folder))] == [A, B]
    assert "notes.txt" in hints(read_names(folder))
    assert [row.url for row in rows(read_names(tmp_path / "**" / "*.jsonl"))] == [A, B]


def test_standard_input_and_fsspec_urls_are_read(monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, gzip.compress(GOOD.encode()))
    os.close(writing)
    fsspec.filesystem("memory").pipe_file("/test-logs/a.csv", f"url\n{B}\n".encode())
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        found = [(row.source, row.url) for row in rows(read_names("-", "memory://test-logs"))]
    assert found == [("standard input", A), ("memory:///test-logs/a.csv", B)]


def test_response_without_citations_among_others_is_no_error(tmp_path):
    (tmp_path / "a").write_text(json_lines(provider_logs.chat()))
    (tmp_path / "b").write_text(GOOD)
    assert pairs(read_names(tmp_path / "a", tmp_path / "b")) == [(A, QUOTE)]


def test_file_without_a_named_field_is_not_said_to_be_passed_over(tmp_path):
    (tmp_path / "a").write_text(json_lines({"url": A, "said": QUOTE}))
    (tmp_path / "b").write_text(json_lines({"url": B}))
    items = list(read_logs([str(tmp_path)], LogSettings(quote_field="said")))
    assert pairs(items) == [(A, QUOTE), (B, None)]
    assert "b: no row has the field said (saw: url). Its rows were read without it." in hints(items)


def test_missing_file_is_refused_before_any_is_read(tmp_path):
    (tmp_path / "a").write_text(GOOD)
    with pytest.raises(BadInputError, match="b: no such file"):
        next(read_logs([str(tmp_path / "a"), str(tmp_path / "b")], LogSettings()))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("[]", "is empty"),
        ("quote,url\n", "is empty"),
        (f"id,text,src\n1,words,{A}\n", r"saw: id, text, src.*--url-field src"),
        (f"id;said;src\n1;words;{A}\n", r"saw: id, said, src"),
        (json_lines({"id": 1, "refs": [{"at": A}]}), r"saw: id, refs.*--url-field 'refs\[\].at'"),
        (f"words,{A}\nmore words,{B}\n", "saw: column1, column2"),
        ("Just some words.", "no citation"),
        (json_lines(provider_logs.chat()), "cite no page.$"),
        ("HTTP/2 200\n\n" + json.dumps(provider_logs.ANTHROPIC, indent=1), "looks like data"),
        (f'level=info prompt="{QUOTE}" user="me" url={A}\n', "looks like data"),
        (json_lines({"url": A, "timestamp": "soon"}), "line 1: its time cannot be read"),
        ('[\n{"url": "x"},\n{"url" "y"},\n{"url": "z"}]', "line 3: not JSON"),
        ("url,quote\n" + 'a","b\n' * 100, "too many quotation marks"),
        ("[" * 100_000, "nested more than"),
        (gzip.compress(GOOD.encode() * 100, mtime=0)[:-20], "damaged or cut off"),
        (b"PAR1 and no more", "not a Parquet file"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        (b"SQLite format 3\0", "SQLite database"),
        (b"\0\0\1\2" + A.encode() + b"\3\0\0", "not text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_log_that_is_of_no_use_says_why(tmp_path, content, message):
    with pytest.raises(BadInputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"url": "x", "quote": "cut', "not JSON"),
        ("Traceback (most recent call last):", "not JSON"),
        ("17", "not a JSON object"),
        ('{"data": [{"quote": "words"}]}', "it has no URL"),
        ('{"quote": "words"}', "it has no URL"),
        ('{"quote": "words", "url": " "}', "it has no URL"),
        ('{"citations": [{"quote": "words"}]}', "it has no URL"),
        ('{"url": null, "text": "words"}', "it has no URL"),
        ('{"url": 7}', "its URL is not text"),
        ('{"url": ["x", "y"], "quote": ["words"]}', "its URL is not text, or its lists do not pair up"),
        ('{"url": "x", "quote": {"a": 1}}', "its quote is not text"),
        ('{"url": "x", "timestamp": "soon"}', "its time cannot be read"),
        (json.dumps({"url": A, "quote": "x" * (MAX_QUOTE_CHARS + 1)}), "its quote is longer"),
        ('{"a":' * 100 + "1" + "}" * 100, "nested more than"),
        ('{"a":' * 100_000, "nested more than"),
    ],
    ids=lambda value: value[:30],
)
@pytest.mark.parametrize("position", [0, 1])
def test_bad_line_is_rejected_and_the_others_kept(tmp_path, line, cause, position):
    lines = [GOOD, GOOD]
    lines.insert(position, line + "\n")
    items = read(tmp_path, "".join(lines))
    [(number, found)] = rejects(items)
    assert (len(rows(items)), number, found[: len(cause)]) == (2, position + 1, cause)


def test_bad_csv_row_costs_only_its_own_line(tmp_path):
    items = read(tmp_path, f'quote,url\n"never closed,{A}\none,{A}\n"two",{B}\na, comma,{A}\nTotal\n')
    assert pairs(items) == [(A, "one"), (B, "two")]
    assert [line for line, _ in rejects(items)] == [2, 5, 6]


def test_json_that_is_cut_off_keeps_its_whole_rows(tmp_path):
    items = read(tmp_path, f'[\n{GOOD},\n{{"url": "https://')
    assert (len(rows(items)), rejects(items)) == (1, [(4, "the file ends in the middle of this row")])


def test_line_past_the_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "MAX_RECORD_CHARS", 200)
    items = read(tmp_path, GOOD + json_lines({"url": "x" * 500}) + GOOD)
    assert ([row.line for row in rows(items)], [line for line, _ in rejects(items)]) == ([1, 3], [2])
    with pytest.raises(BadInputError, match="line 2: many times longer"):
        read(tmp_path, GOOD + "x" * 5000)


def test_list_past_the_limit_is_read_a_row_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(json_document, "MAX_RECORD_CHARS", 500)
    monkeypatch.setattr(json_document, "_CHUNK_CHARS", 100)
    document = {"model": "m", "citations": [json.loads(GOOD)] * 50}
    assert [row.labels for row in rows(read(tmp_path, json.dumps(document, indent=1)))] == [{"model": "m"}] * 50


def test_document_on_one_line_may_be_of_any_length(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "MAX_RECORD_CHARS", 200)
    assert len(rows(read(tmp_path, json.dumps({"data": [json.loads(GOOD)] * 50})))) == 50


def test_time_under_an_unusual_name_gets_a_hint(tmp_path):
    content = json_lines({"url": A, "quote": QUOTE, "meta": {"when": "2026-03-14T09:30:00Z"}})
    assert "--time-field meta.when" in hints(read(tmp_path, content))
    assert hints(read(tmp_path, content, time_field="meta.when")) == ""


def test_links_beside_an_answer_get_both_ways_to_a_quote(tmp_path):
    content = json_lines({"answer": "So.", "citations": [{"url": A, "text": QUOTE}]})
    assert "--quotes-in-answers" in hints(read(tmp_path, content))
    assert "--quote-field" in hints(read(tmp_path, content))
    assert pairs(read(tmp_path, content, quote_field="text")) == [(A, QUOTE)]


PRIVATE = {"prompt": f"{MARKER} https://{MARKER}.example", "user_id": MARKER, "user": {"id": MARKER, "url": MARKER}}
PRIVATE_LOGS = {
    "rows": json_lines(
        PRIVATE | {"url": f"https://me:{MARKER}@a.example/", "quote": QUOTE, "answer": MARKER},
        PRIVATE | {"url": A, "timestamp": MARKER},
        PRIVATE | {"url": {MARKER: MARKER}},
        PRIVATE | {"url": A, "model": {"key": MARKER}},
        PRIVATE,
    )
    + f'{{"prompt": "{MARKER}\n{MARKER}\n',
    "responses": json_lines(
        PRIVATE | {"response": provider_logs.chat(f'{MARKER}, "{MARKER}", [{MARKER}](https://{MARKER}@a.example)')},
        {"custom_id": MARKER, "response": provider_logs.gemini(MARKER)},
    ),
    "table": f'url,quote,prompt\n{A},"open,{MARKER}\n{A},{QUOTE},"{MARKER}"\n{MARKER}\n{MARKER},a,b,{MARKER}\n',
    "table without a header": f"{MARKER},{A}\n{MARKER},{B}\n",
    "no citation": json_lines({"prompt": MARKER, f"{MARKER}@mail.example": 1}),
    "broken document": f'[\n{{"prompt": {MARKER}}}, "and the rest of it"]',
    "broken stream": f'data: {{"prompt": "{MARKER}\n\n{MARKER}\n',
}


@pytest.mark.parametrize("name", PRIVATE_LOGS)
def test_private_content_never_leaves_the_reader(tmp_path, name):
    (tmp_path / "log").write_text(PRIVATE_LOGS[name])
    left = []
    try:
        left.extend(read_logs([str(tmp_path / "log")], LogSettings(quotes_in_answers=True)))
    except BadInputError as error:
        left += [error, error.__cause__]
    assert left
    assert MARKER.lower() not in repr(left).lower()
