import pytest

import citewatch
from citewatch.cli.backfill import backfill
from citewatch.schemas.errors import BadInputError
from tests.support.archives import http, warc_record, write_warc


@pytest.mark.parametrize(
    ("arguments", "logs", "warcs"),
    [
        ("log --warc a b c --store s", "log", "a b c"),
        ("--warc a --warc b c --json log", "log", "a b c"),
        ("--warc=a b --store s log", "log", "a b"),
        ("--warc a b -- log other", "log other", "a b"),
        ("--warc a -", "-", "a"),
    ],
)
def test_one_flag_takes_many_warcs(arguments, logs, warcs):
    given = backfill.make_context("backfill", arguments.split()).params
    assert (given["logs"], given["warc"]) == (tuple(logs.split()), tuple(warcs.split()))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either --warc"),
        ({"warc": "a.warc", "archive": "http://127.0.0.1/pages"}, "either --warc"),
        ({"warc": "a.warc"}, "holds no store"),
        ({"warc": "b.warc"}, "no such file"),
        ({"warc": "a.warc", "first_day": "2026-08-02", "last_day": "2026-08-01"}, "is after"),
        ({"warc": "a.warc", "max_gap_days": -1}, "max_gap_days"),
    ],
)
def test_bad_input_is_refused_before_anything_is_made(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    warc = write_warc(tmp_path / "a.warc", warc_record("http://news.test/", http("page")))
    with pytest.raises(BadInputError, match=message):
        citewatch.backfill(**arguments)
    assert list(tmp_path.iterdir()) == [warc]
