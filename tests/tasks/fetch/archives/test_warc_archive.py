import gzip
import random
import tracemalloc
import zipfile
import zlib
from datetime import timedelta

import brotli
import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.fetch.archives.captures import ArchiveError
from citewatch.tasks.fetch.archives.warc_archive import open_warcs
from citewatch.tasks.fetch.archives.warc_files import find_warcs
from citewatch.tasks.fetch.codings import zstd
from tests.support.archives import NOON, http, reply_from_warcs, warc_record, write_warc

URL = "http://news.test/story"
BODY = b"<p>" + b"the page as it was " * 50


def chunked(data):
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (data[:10], data[10:], b""))


@pytest.fixture
def reply_from(tmp_path):
    def reply(*records, url=URL, **settings):
        return reply_from_warcs([write_warc(tmp_path / "crawl.warc.gz", *records)], url, **settings)

    return reply


@pytest.mark.parametrize(
    "block",
    [
        http(BODY, content_length=len(BODY)),
        http(gzip.compress(BODY), content_encoding="gzip"),
        http(zlib.compress(BODY), content_encoding="deflate"),
        http(brotli.compress(BODY), content_encoding="br"),
        http(zstd.compress(BODY), content_encoding="zstd"),
        http(chunked(gzip.compress(BODY)), Transfer_Encoding="Chunked", content_encoding="gzip"),
        http(BODY, transfer_encoding="chunked", content_encoding="gzip"),  # the crawler undid both
        b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + http(BODY),
    ],
    ids=["plain", "gzip", "deflate", "brotli", "zstd", "chunked", "undone", "interim"],
)
def test_body_comes_without_its_codings(reply_from, block):
    reply = reply_from(warc_record(URL, block, days=-2))
    assert (reply.status, reply.body, reply.failure) == (200, BODY, None)
    assert (reply.origin, reply.fetched_at) == ("crawl.warc.gz", NOON - timedelta(2))


@pytest.mark.parametrize(
    ("block", "fields", "failure"),
    [
        (http(BODY), {"WARC_Truncated": "length"}, "cut_off"),
        (http(BODY), {"WARC_Segment_Number": 1}, "cut_off"),
        (http(BODY, content_length=len(BODY) + 1), {}, "cut_off"),
        (http(chunked(BODY)[:-20], transfer_encoding="chunked"), {}, "cut_off"),
        (http(gzip.compress(BODY)[:-12], content_encoding="gzip"), {}, "cut_off"),
        (http(gzip.compress(BODY * 99), content_encoding="gzip"), {}, "too_large"),
    ],
    ids=["truncated", "segment", "short", "chunks", "gzip", "large"],
)
def test_part_of_a_page_is_never_judged(reply_from, block, fields, failure):
    reply = reply_from(warc_record(URL, block, **fields), fetch={"max_size_bytes": 5000})
    assert (reply.failure, reply.body) == (failure, b"")


def test_cookies_are_not_kept(reply_from):
    reply = reply_from(warc_record(URL, http(BODY, Set_Cookie="id=1", ETag='"a"')))
    assert [name for name, _ in reply.headers] == ["content-type", "etag"]


@pytest.mark.parametrize(
    ("days", "nearest"), [((-9, 2, 5), 2), ((-1, 1), -1), ((-30, 31), -30), ((-30.1, 30.1), None), ((), None)]
)
def test_nearest_capture_within_the_gap_is_taken(reply_from, days, nearest):
    reply = reply_from(*(warc_record(URL, http(str(each)), each) for each in days))
    expected = ("no_capture", b"") if nearest is None else (None, str(nearest).encode())
    assert (reply.failure, reply.body) == expected


@pytest.mark.parametrize(
    ("captured", "cited", "is_found"),
    [
        (f"<{URL}>", f"{URL}#part", True),
        ("https://www.news.test/story/", URL, True),
        ("http://news.test/caf%C3%A9", "http://NEWS.test:80/café", True),
        ("http://news.test/Story", URL, False),
        (f"{URL}?page=2", URL, False),
        ("http://news.test:8080/story", URL, False),
    ],
)
def test_only_spellings_of_the_same_page_match(reply_from, captured, cited, is_found):
    assert (reply_from(warc_record(captured, http(BODY)), url=cited).body == BODY) == is_found


def test_redirects_are_followed_within_the_files(reply_from):
    reply = reply_from(
        warc_record(URL, http(status=301, location="https://news.test/story")),
        warc_record("https://news.test/story", http('<meta http-equiv="refresh" content="0; url=/new">')),
        warc_record("https://news.test/new", http(BODY), days=1),
    )
    assert (reply.body, reply.fetched_at) == (BODY, NOON + timedelta(1))
    assert reply.redirects == ("https://news.test/story", "https://news.test/new")


@pytest.mark.parametrize("location", ["/elsewhere", URL])
def test_redirect_that_leads_to_no_page_is_no_capture(reply_from, location):
    reply = reply_from(warc_record(URL, http(status=302, location=location)))
    assert (reply.status, reply.failure) == (None, "no_capture")
    assert "redirect" in reply.detail


@pytest.mark.parametrize("head", [http(), http(status=304), b""], ids=["200", "304", "none"])
@pytest.mark.parametrize(
    "reference",
    [
        {"WARC_Refers_To": "<urn:first>"},
        {"WARC_Payload_Digest": "sha1:SAME"},
        {"WARC_Refers_To_Target_URI": "http://other.test/", "WARC_Refers_To_Date": "2026-04-23T12:00:00Z"},
    ],
)
def test_revisit_has_its_own_time_and_the_earlier_body(tmp_path, reference, head):
    names = {"WARC_Record_ID": "<urn:first>", "WARC_Payload_Digest": "sha1:SAME"}
    block = http(gzip.compress(BODY), content_encoding="gzip")
    old = write_warc(tmp_path / "old.warc", warc_record("http://other.test/", block, -100, **names))
    new = write_warc(tmp_path / "new.warc", warc_record(URL, head, 1, "revisit", **reference))
    reply = reply_from_warcs([new, old], URL)
    assert (reply.status, reply.body, reply.fetched_at, reply.origin) == (200, BODY, NOON + timedelta(1), "new.warc")
    with pytest.raises(ArchiveError, match="revisit"):
        reply_from_warcs([new], URL)


def test_resource_record_is_a_page_and_a_bare_304_is_not(reply_from):
    reply = reply_from(
        warc_record(URL, http(status=304)), warc_record(URL, BODY, 3, "resource", Content_Type="text/html")
    )
    assert (reply.status, reply.body, reply.header("content-type")) == (200, BODY, "text/html")


def three_records():
    noise = random.Random(0).randbytes(3000).hex()
    return [warc_record(f"{URL}/{n}", http(f"{n} {noise}")) for n in range(3)]


def wacz(path, data, compression):
    with zipfile.ZipFile(path, "w", compression) as bundle:
        bundle.writestr("datapackage.json", "{}")
        bundle.writestr("archive/data.warc.gz", data)


@pytest.mark.parametrize(
    "write",
    [
        lambda path, records: path.write_bytes(b"".join(records)),
        lambda path, records: path.write_bytes(gzip.compress(b"".join(records))),
        lambda path, records: path.write_bytes(gzip.compress(records[0]) + gzip.compress(b"".join(records[1:]))),
        lambda path, records: wacz(path, b"".join(map(gzip.compress, records)), zipfile.ZIP_STORED),
        lambda path, records: wacz(path, b"".join(map(gzip.compress, records)), zipfile.ZIP_DEFLATED),
    ],
    ids=["plain", "gzipped whole", "mixed", "wacz", "deflated wacz"],
)
def test_packaging_is_told_by_content(tmp_path, write):
    write(path := tmp_path / "crawl", three_records())
    assert [reply_from_warcs(find_warcs([str(path)]), f"{URL}/{n}").body[:1] for n in range(3)] == [b"0", b"1", b"2"]
    with open_warcs([path], 10_000) as archive:
        assert not archive.damage


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("bad", range(3))
@pytest.mark.parametrize(
    "spoil",
    [lambda data: flipped(data, len(data) - 500), lambda data: data[:-900], lambda data: b"junk" * 9 + data[36:]],
    ids=["bit", "cut", "start"],
)
def test_damaged_file_gives_up_its_good_records_and_names_the_bad_one(tmp_path, pack, bad, spoil):
    parts = [pack(record) for record in three_records()]
    parts[bad] = spoil(parts[bad])
    (path := tmp_path / "crawl.warc").write_bytes(b"".join(parts))
    with open_warcs(find_warcs([str(path)]), 10_000) as archive:
        assert [(damage.file, damage.offset) for damage in archive.damage] == [(str(path), sum(map(len, parts[:bad])))]
    for good in {0, 1, 2} - {bad}:
        assert reply_from_warcs([path], f"{URL}/{good}").body[:1] == str(good).encode()


def test_damaged_record_of_a_cited_page_is_a_failure_and_not_no_capture(tmp_path):
    (path := tmp_path / "crawl.warc").write_bytes(b"".join(three_records())[:-900])
    with pytest.raises(ArchiveError, match=f"the record of {URL}/2 is damaged"):
        reply_from_warcs([path], f"{URL}/2")


def test_a_record_is_named_though_its_gzip_data_breaks_soon_after_its_header(tmp_path):
    packer = zlib.compressobj(wbits=31)
    head = packer.compress(warc_record(URL, http("page"))[:-20]) + packer.flush(zlib.Z_FULL_FLUSH)
    (path := tmp_path / "crawl.warc.gz").write_bytes(head + b"\xff" * 30)
    with open_warcs([path], 10_000) as archive:
        assert [damage.url for damage in archive.damage] == [URL]


def test_memory_does_not_grow_with_the_file(tmp_path):
    small = [warc_record(f"{URL}/{n}", http("x")) for n in range(1500)]
    video = warc_record("http://news.test/video", http(bytes(30 << 20)))
    path = write_warc(tmp_path / "crawl.warc.gz", video, *small, warc_record(URL, http(BODY)))
    reply_from_warcs([write_warc(tmp_path / "warm-up.warc", small[0])], URL)
    tracemalloc.start()
    try:
        assert reply_from_warcs([path], URL).body == BODY
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def test_folders_globs_and_repeats_give_each_file_once(tmp_path):
    (tmp_path / "deep").mkdir()
    paths = [write_warc(tmp_path / name, *three_records()) for name in ("a.warc", "deep/b.warc.gz")]
    (tmp_path / "notes.txt").write_text("not a WARC")
    assert find_warcs([str(paths[0]), str(tmp_path / "*"), str(tmp_path)]) == paths


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("gone.warc", None, "no such file"), ("log.jsonl", b"{}", "LOG goes before"), ("empty.warc", b"", "not a WARC")],
)
def test_name_that_is_no_warc_is_bad_input(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInputError, match=f"{name}.*{message}"):
        find_warcs([str(tmp_path / name)])


@pytest.mark.parametrize(("captured", "cited"), [("", "?utm_source=openai"), ("?a=1&fbclid=2", "?utm_medium=x&a=1")])
def test_tracking_parameters_do_not_hide_a_capture(reply_from, captured, cited):
    reply = reply_from(warc_record(URL + captured, http(BODY)), url=URL + cited)
    assert (reply.url, reply.body) == (URL + cited, BODY)


@pytest.mark.parametrize("packing", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_wacz_that_holds_wacz_files_is_read(tmp_path, packing):
    with zipfile.ZipFile(tmp_path / "all.wacz", "w", packing) as outer:
        for name in "ab":
            with zipfile.ZipFile(tmp_path / "part", "w") as inner:
                inner.writestr("archive/data.warc.gz", gzip.compress(warc_record(URL + name, http(name))))
            outer.write(tmp_path / "part", f"{name}.wacz")
    replies = [reply_from_warcs(find_warcs([str(tmp_path / "all.wacz")]), URL + name) for name in "ab"]
    assert [(reply.body, reply.origin) for reply in replies] == [(b"a", "all.wacz"), (b"b", "all.wacz")]
