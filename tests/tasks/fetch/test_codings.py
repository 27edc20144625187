import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest

from citewatch.demo.web import Resource
from citewatch.tasks.fetch.codings import decode, zstd
from citewatch.tasks.fetch.failures import FetchError
from tests.support.fetching import fetch_one

PAGE = b"<p>" + random.Random(0).randbytes(1500).hex().encode()
CODINGS = {
    "gzip": ("gzip", gzip.compress),
    "zlib deflate": ("deflate", zlib.compress),
    "raw deflate": ("Deflate", lambda data: zlib.compress(data, wbits=-15)),
    "brotli": ("br", lambda data: brotli.compress(data, quality=1)),
    "zstd": ("zstd", zstd.compress),
    "stacked": ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
}
every_coding = pytest.mark.parametrize(("coding", "compress"), CODINGS.values(), ids=CODINGS)


def failure_of(data, coding, max_size_bytes=2**20):
    with pytest.raises(FetchError) as raised:
        decode([data], coding, max_size_bytes)
    return raised.value.failure.outcome


@every_coding
def test_a_coding_is_undone_however_it_is_chunked(coding, compress):
    data = compress(PAGE)
    assert decode((bytes([byte]) for byte in data), coding, len(PAGE)) == PAGE
    assert decode([compress(PAGE * 400)], coding, 2**21) == PAGE * 400


@every_coding
def test_a_coded_reply_arrives_decoded(web, coding, compress):
    url = web.serve("/", Resource(compress(PAGE), headers={"Content-Encoding": coding}))
    assert fetch_one(web.fetch_settings(), url).body == PAGE


@every_coding
@pytest.mark.parametrize("kept", [5, 700, -1])
def test_half_a_stream_is_cut_off(coding, compress, kept):
    assert failure_of(compress(PAGE)[:kept], coding) == "cut_off"


@every_coding
def test_a_bomb_is_stopped_in_bounded_memory(coding, compress):
    bomb = compress(bytes(16 * 2**20))
    tracemalloc.start()
    try:
        assert failure_of(bomb, coding) == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 4 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("coding", "data"),
    [
        ("gzip", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:])),
        ("zstd", zstd.compress(PAGE[:99]) + zstd.compress(PAGE[99:])),
        ("x-gzip", gzip.compress(PAGE) + b"\n<!-- cached -->"),
        ("deflate", gzip.compress(PAGE)),
        ("gzip", PAGE),
        ("utf-8", PAGE),
    ],
    ids=["two members", "two frames", "trailing junk", "gzip called deflate", "already undone", "no coding"],
)
def test_servers_oddities_are_read(coding, data):
    assert decode([data], coding, 2**20) == PAGE


@pytest.mark.parametrize(
    ("coding", "data"),
    [
        ("gzip", gzip.compress(PAGE)[:-8] + bytes(8)),
        ("gzip", b"\x00\x01\x02\x03\x04"),
        ("br", b"\xff" * 50),
        ("zstd", zstd.compress(PAGE)[:4] + b"\xff" * 50),
        ("compress", PAGE),
        ("gzip,gzip,gzip,gzip", PAGE),
    ],
    ids=["wrong checksum", "not gzip", "not brotli", "not zstd", "unsupported", "too deep"],
)
def test_damage_is_a_bad_encoding(coding, data):
    assert failure_of(data, coding) == "bad_encoding"
