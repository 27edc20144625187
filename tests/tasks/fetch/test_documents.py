import os

import fsspec
import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.tasks.configuration import load_settings
from citewatch.tasks.fetch.documents import DocumentFolders


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("kb/a.txt", "kb/sub dir/50% #1.txt", "more/b.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("inside")
    (tmp_path / "kb-old").mkdir()
    for name in ("outside.txt", "kb-old/a.txt"):
        (tmp_path / name).write_text("outside")
    (tmp_path / "kb/in.txt").symlink_to("a.txt")
    (tmp_path / "kb/out.txt").symlink_to("../outside.txt")
    (tmp_path / "kb/up").symlink_to("..")
    os.mkfifo(tmp_path / "kb/pipe")
    bucket = fsspec.filesystem("memory")
    bucket.pipe({"/docs/kb/c d.txt": b"inside", "/docs/kb-old/c.txt": b"outside", "/docs/top.txt": b"outside"})
    yield DocumentFolders(FetchSettings(documents=["kb", tmp_path / "more", "memory://docs/kb"]))
    bucket.rm("/docs", recursive=True)


@pytest.mark.parametrize(
    "url",
    [
        *("a.txt", "./a.txt", "kb/a.txt", "a.txt#refunds", "b.txt", "in.txt", "{top}/kb/a.txt"),
        *("sub dir/50% #1.txt", "sub%20dir/50%25%20%231.txt?v=2"),
        *("file://{top}/kb/a.txt", "file://localhost{top}/more/b.txt", "file:{top}/kb/sub%20dir/../a.txt"),
        *("memory://docs/kb/c d.txt", "memory://docs/kb/c%20d.txt#top", "c d.txt"),
    ],
)
def test_a_file_under_a_folder_is_read(folders, tmp_path, url):
    assert folders.reply(url.format(top=tmp_path)).body == b"inside"


@pytest.mark.parametrize(
    "url",
    [
        *("outside.txt", "../outside.txt", "%2e%2e/outside.txt", "..%2foutside.txt", "%252e%252e/outside.txt"),
        *("out.txt", "up/outside.txt", "../kb-old/a.txt", "{top}/outside.txt", "file://{top}/kb/../outside.txt"),
        *(
            "file://{top}/kb-old/a.txt",
            "file://elsewhere.test{top}/kb/a.txt",
            "pipe",
            "sub dir",
            "a.txt%00",
            "x" * 5000,
        ),
        *("memory://docs/top.txt", "memory://docs/kb/../top.txt", "memory://docs/kb-old/c.txt", "../top.txt"),
        *("memory://docs/kb/%2E%2E/top.txt", "memory://docs/kb/*", "s3://docs/kb/c d.txt"),
    ],
    ids=lambda url: url[:50],
)
def test_nothing_else_is_read(folders, tmp_path, url):
    reply = folders.reply(url.format(top=tmp_path))
    assert (reply.failure, reply.body) == ("no_document", b"")


def test_a_file_has_the_size_limit_of_a_page(tmp_path):
    (tmp_path / "a.txt").write_text("eleven long")
    assert DocumentFolders(FetchSettings(documents=tmp_path, max_size_bytes=10)).reply("a.txt").failure == "too_large"


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("no-such-folder", "no such folder"),
        ("https://wiki.test/", "--allow-host"),
        ("s3://key:secret@bucket/kb", "no credentials"),
        ("simplecache::file://kb", "write a folder"),
    ],
)
def test_a_wrong_folder_is_bad_input(location, cause):
    with pytest.raises(BadInputError, match=cause):
        DocumentFolders(load_settings(documents=location).fetch)
