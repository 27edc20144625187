import csv
import io
import json
from collections import Counter

import duckdb
import pytest

import citewatch
from citewatch.schemas.identities import sample_sha256
from citewatch.tasks.analysis.summary import summarise
from citewatch.tasks.publish.public_record import csv_bytes
from citewatch.warehouse.store import Store
from tests.support.published import INVENTED, NEXT_DAY, TRUE, add_night, add_two_nights, id_of
from tests.support.stores import files_with, log_row


@pytest.fixture(scope="module")
def location(tmp_path_factory):
    store = add_two_nights(Store(tmp_path_factory.mktemp("store")))
    add_night(store, [log_row("http://unpublished.test/", TRUE, NEXT_DAY)], close=False)
    return store.folder.location


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "parquet"])
def test_the_headline_can_be_worked_out_again_and_nothing_private_is_there(location, tmp_path, suffix):
    out = tmp_path / f"record.{suffix}"
    assert citewatch.export(out, store=location) == 5 + 14
    rows = [row for row in duckdb.connect().sql(f"FROM '{out}'").to_arrow_table().to_pylist() if row["sample"] == 2]
    summary = summarise(Store(location), 2, ())
    assert Counter(row["outcome"] for row in rows) == summary.outcomes
    assert Counter(row["verdict"] for row in rows) == summary.verdicts
    assert {row["sample_sha256"] for row in rows} == {sample_sha256(row["citation_id"] for row in rows)}
    assert Counter(row["opened"] for row in rows) == {True: 5, False: 1, None: 8}
    for marker in ("private-", "lorries", "://", "javascript", "unpublished.test"):
        assert files_with(marker, tmp_path) == []


HIDDEN = {
    "s3://secret-bucket/a.pdf": "site too",
    "s3://secret-bucket/b.pdf": "site too",
    "gs://secret.other.example/a.pdf": "site too",
    "file://secret-server/share/a.docx": "site too",
    "http://secret-files.test/a?utm_source=x&X-Amz-Signature=0a1b": "site too",
    "http://secret-files.test/unsigned": "site too",
    "http://user:word@secret-login.test/": "site too",
    "http://secret.news.test/a?access_token=0a1b": "host only",
    "http://www.news.test/a?page=2": "nothing",
}


def test_private_hosts_have_stand_ins_that_keep_sites_apart_and_that_only_the_store_can_make(tmp_path):
    def exported(store):
        citewatch.export(tmp_path / "record.json", store=store.folder.location, sample=1)
        by_id = {row["citation_id"]: row for row in json.loads((tmp_path / "record.json").read_text())}
        return [(by_id[id_of(row)]["host"], by_id[id_of(row)]["site"]) for row in rows]

    rows = [log_row(url, INVENTED) for url in HIDDEN]
    store, other = Store(tmp_path / "store"), Store(tmp_path / "other")
    for each in (store, other):
        add_night(each, rows)
    shown = exported(store)

    hidden = [["nothing", "host only", "site too"][sum(name.startswith("hidden-") for name in pair)] for pair in shown]
    assert hidden == list(HIDDEN.values())
    assert "secret" not in str(shown)
    assert len({site for _, site in shown}) == 6
    assert summarise(store.public(), 1, ()).not_on_page_rate == summarise(store, 1, ()).not_on_page_rate
    assert set(shown) & set(exported(other)) == {("www.news.test", "news.test")}
    add_night(store, [log_row("s3://another/a.pdf", TRUE, NEXT_DAY)])
    assert exported(store) == shown

    citewatch.report(out=tmp_path / "public", public=True, store=store.folder.location)
    assert files_with(shown[4][1], tmp_path / "public")
    for name in ("secret-", "secret.news", "secret.other"):
        assert files_with(name, tmp_path / "public") == []


def test_one_sample_in_a_named_format(location, tmp_path):
    assert citewatch.export(tmp_path / "record.txt", file_format="csv", sample=2, store=location) == 14
    assert ",'-odd.test," in (tmp_path / "record.txt").read_text()


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("record.txt", {}, "json, jsonl, csv, parquet"),
        ("record.csv", {"sample": 3}, "no published sample 3"),
        ("pages.warc", {"warc": True, "sample": 1}, "neither --format nor --sample"),
    ],
)
def test_a_bad_request_writes_nothing(location, tmp_path, name, arguments, message):
    with pytest.raises(citewatch.BadInputError, match=message):
        citewatch.export(tmp_path / name, store=location, **arguments)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", "＝1")),
        ('a "b",\n=c', 'a "b",\n=c'),
        (-1, "-1"),
        (True, "true"),
        (None, ""),
    ],
)
def test_no_cell_can_become_a_formula(value, cell):
    assert list(csv.reader(io.StringIO(csv_bytes([[value, "next"]]).decode(), newline=""))) == [[cell, "next"]]
