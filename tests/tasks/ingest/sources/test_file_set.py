import bz2
import gzip
import lzma
import os
from datetime import date

import pytest

from citewatch.schemas.log_rows import LogGone
from citewatch.tasks.ingest.freeze import freeze
from tests.support import provider_logs
from tests.support.logs import OTHER_QUOTE, QUOTE, A, hints, json_lines, rejects
from tests.support.s3 import s3_server
from tests.support.sources import Nights


def lines(*quotes):
    return json_lines(*({"url": A, "quote": quote, "timestamp": "2026-03-14T09:30:00Z"} for quote in quotes))


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def gone(nights):
    return [item.file for item in nights.items if isinstance(item, LogGone)]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "app.log"


@pytest.mark.parametrize("padding", ["", "\n" * 5000], ids=["short", "long"])
def test_growing_file_gives_each_row_and_reject_once(log, padding):
    nights = Nights(path=str(log))
    append(log, lines("a") + "broken\n" + padding)
    assert (nights.pull(), len(rejects(nights.items))) == (["a"], 1)
    assert nights.pull() == []
    append(log, lines("b"))
    assert (nights.pull(), rejects(nights.items), nights.down) == (["b"], [], "")


@pytest.mark.parametrize(
    ("start", "rest"),
    [
        (lines("a", "bb")[:-20], lines("bb")[-20:]),
        (f"date,url,quote\n2026-03-14,{A},a\n2026-03-14,{A},b", "b\n"),
        (f'date,url,quote\n2026-03-14,{A},a\n2026-03-14,{A},"\n', 'bb"\n'),
    ],
    ids=["jsonl", "csv", "csv cell"],
)
def test_half_written_row_waits_for_its_end(log, start, rest):
    nights = Nights(path=str(log))
    append(log, start)
    assert (nights.pull(), rejects(nights.items)) == (["a"], [])
    append(log, rest)
    assert (nights.pull(), rejects(nights.items)) == (["bb"], [])


def test_last_row_without_a_line_end_is_taken_once_the_file_rests(log):
    nights = Nights(path=str(log))
    append(log, f"date,url,quote\n2026-03-14,{A},a")
    assert [nights.pull(), nights.pull(), nights.pull()] == [[], ["a"], []]


def test_stream_that_goes_on_after_a_run_keeps_its_response(log):
    nights = Nights(path=str(log))
    append(log, json_lines(*provider_logs.ANTHROPIC_STREAM[:6]))
    assert nights.pull() == [QUOTE]
    append(log, json_lines(*provider_logs.ANTHROPIC_STREAM[6:]))
    assert nights.pull() == [OTHER_QUOTE]


@pytest.mark.parametrize("pattern", ["app.log", "app.log*"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_rotated_file_gives_the_rows_that_came_before_the_rotation(log, pattern, pack):
    nights = Nights(path=str(log.with_name(pattern)))
    append(log, lines("a"))
    nights.pull()
    log.with_name("app.log.2").write_bytes(pack(lines("a", "b").encode()))
    log.with_name("app.log.1").write_text(lines("c"))
    log.write_text(lines("d"))
    assert sorted(nights.pull()) == ["b", "c", "d"]
    assert nights.pull() == []


@pytest.mark.parametrize("name", ["app.2026-12-20.log", "app-2026-12-20T23-59-59.000.log", "app.log.old", "old/kept"])
@pytest.mark.parametrize("way", ["rename", "rename and create", "copy and truncate", "compress"])
def test_rotated_file_is_found_by_its_content_whatever_its_name(log, name, way):
    nights = Nights(path=str(log))
    append(log, lines("a"))
    nights.pull()
    append(log, lines("b"))
    log.with_name("app-2.log").write_text(lines("another writer's"))
    rotated = log.parent / name
    rotated.parent.mkdir(exist_ok=True)
    if way.startswith("rename"):
        log.rename(rotated)
    else:
        rotated.write_bytes((gzip.compress if way == "compress" else bytes)(log.read_bytes()))
    if way != "rename":
        log.write_text("")
    assert nights.pull() == ["b"]
    assert gone(nights) == []
    append(log, lines("c"))
    assert [nights.pull(), nights.pull(), hints(nights.items)] == [["c"], [], ""]


@pytest.mark.parametrize("start", ["", lines("a")], ids=["empty", "with rows"])
def test_files_of_two_rotations_are_both_read_and_so_is_what_their_writer_adds(log, start):
    nights = Nights(path=str(log))
    log.write_text(start)
    nights.pull()
    for number, quote in enumerate("bc"):
        append(log, lines(quote))
        rotated = log.rename(log.with_name(f"kept{number}"))
    log.write_text(lines("d"))
    assert sorted(nights.pull()) == ["b", "c", "d"]
    append(rotated, lines("e"))
    assert [nights.pull(), nights.pull()] == [["e"], []]


def test_log_whose_rotated_file_is_gone_is_reported_once_and_an_expired_file_is_not(log):
    expired = log.with_name("app.log.7")
    expired.write_text(lines("z"))
    os.utime(expired, (0, 0))
    log.write_text(lines("a"))
    nights = Nights(path=f"{log}*")
    nights.pull()
    expired.unlink()
    log.write_text(lines("later"))
    assert nights.pull() == ["later"]
    assert gone(nights) == [str(log)]
    assert (nights.pull(), gone(nights)) == ([], [])


def test_rewritten_file_is_read_from_its_start(log):
    nights = Nights(path=str(log))
    log.write_text(lines("a", "b"))
    nights.pull()
    log.write_text(lines("c", "b", "d"))
    assert nights.pull() == ["c", "b", "d"]


def test_rows_with_and_without_a_time_are_each_frozen_once(log, store):
    nights = Nights(path=str(log))
    new_citations = []
    for day, text in enumerate(
        [lines("a") + json_lines({"url": A, "quote": "b"}), lines("c"), json_lines({"url": A, "quote": "b"})], 14
    ):
        append(log, text)
        nights.pull(day)
        new_citations.append(freeze(store, nights.items, date(2026, 3, day)).citations)
    assert new_citations == [2, 1, 1]


def test_file_that_the_settings_do_not_fit_is_read_once_they_do(log):
    append(log, json_lines({"src": A, "text": "a"}))
    nights = Nights(path=str(log))
    assert (nights.pull(), nights.down) == ([], "")
    assert "--url-field src" in hints(nights.items)
    mended = Nights(path=str(log), url_field="src", quote_field="text")
    mended.cursors = nights.cursors
    assert mended.pull() == ["a"]


def test_no_file_is_a_quiet_night_but_no_folder_is_down(tmp_path):
    nights = Nights({"path": f"{tmp_path}/*.jsonl"}, {"name": "other", "path": f"{tmp_path}/missing/*.jsonl"})
    assert (nights.pull(), nights.down) == ([], f"{tmp_path}/missing: no such folder")


def test_damaged_file_is_reported_and_the_others_go_on(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(lines("a").encode())[:-9])
    (tmp_path / "b").write_text(lines("b"))
    nights = Nights(path=str(tmp_path))
    assert nights.pull() == ["b"]
    assert "a.gz" in nights.down
    (tmp_path / "a.gz").write_bytes(gzip.compress(lines("a").encode()))
    assert (nights.pull(), nights.down) == (["a"], "")


@pytest.mark.slow
def test_bucket_gives_each_new_object_once(monkeypatch):
    with s3_server() as s3:
        monkeypatch.setenv("LOGS_KEY", s3.key)
        monkeypatch.setenv("LOGS_SECRET", s3.secret)
        access = {"endpoint_url": s3.endpoint_url, "key_env": "LOGS_KEY", "secret_env": "LOGS_SECRET"}
        glob = Nights(path=f"s3://{s3.bucket}/logs/**/*.gz", **access)
        folder = Nights(path=f"s3://{s3.bucket}/logs", **access)
        for nights in (glob, folder):
            assert (nights.pull(), nights.down) == ([], "")

        def put(key, *quotes):
            s3.filesystem().pipe_file(f"{s3.bucket}/logs/{key}", gzip.compress(lines(*quotes).encode()))

        put("14/b.gz", "a")
        assert glob.pull() == folder.pull() == ["a"]
        put("13/late.gz", "b")
        put("14/b.gz", "a", "c")
        assert glob.pull() == folder.pull() == ["b", "c"]
        assert glob.pull() == folder.pull() == []

        missing = Nights(path="s3://no-such-bucket/logs/*", **access)
        missing.pull()
        assert missing.down
        monkeypatch.setenv("LOGS_SECRET", "a-wrong-secret")
        for nights in (glob, folder):
            nights.pull()
            assert nights.down
            assert "a-wrong-secret" not in repr(nights.items)
