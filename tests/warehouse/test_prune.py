import errno
import random
import subprocess
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest

import citewatch
from citewatch.demo.web import Resource
from citewatch.schemas.tables import REJECTS
from citewatch.tasks.followups.first_fetch import fetch_and_judge
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.locks import BusyError, only_run
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store
from tests.support.pages import TRUE, mixed_pairs, story
from tests.support.stores import DAY, files_with, log_row, night, query, settings_for

pytestmark = pytest.mark.slow

FIGURES = "SELECT citation_id, verdict, outcome, history FROM judgements JOIN drift USING (citation_id) ORDER BY ALL"


@pytest.fixture
def filled(store, web):
    for name in ("first", "second"):
        night(store, settings_for(store, web), [log_row(*pair) for pair in mixed_pairs(web, name)])
    return store


def prune(store, **arguments):
    return citewatch.prune(store=store.folder.location, **arguments)


def count(store, table):
    return query(store, f"SELECT count(*) FROM {table}")[0][0]


def data_files(store):
    return {str(path.relative_to(store.folder.root)) for path in Path(store.folder.root).glob("data/*/*")}


def test_without_a_retention_files_are_merged_and_no_row_goes(filled):
    before = query(filled, FIGURES)
    pruned = prune(filled)
    assert (pruned.bodies_expired, count(filled, "bodies")) == (0, 3)
    assert pruned.files_compacted == pruned.files_deleted > 0
    assert len(filled.snapshot().files_of("citations")) == 1
    assert data_files(filled) == set(filled.snapshot().files)
    assert query(filled, FIGURES) == before


def test_rates_and_history_outlive_the_bodies(filled):
    before = query(filled, FIGURES)
    assert prune(filled, keep_days=1).bodies_expired == 0
    assert prune(filled, keep_days=0).bodies_expired == 3
    assert [count(filled, table) for table in ("bodies", "pages", "tombstones")] == [0, 0, 3]
    assert query(filled, FIGURES) == before
    assert citewatch.verify(store=filled.folder.location).problems == []


def test_a_dry_run_tells_and_changes_nothing(filled):
    before = filled.snapshot(), data_files(filled)
    pruned = prune(filled, keep_days=0, erase_sites=["blocked.test"], dry_run=True)
    assert (pruned.bodies_expired, pruned.fetches_erased) == (3, 2)
    assert (filled.snapshot(), data_files(filled)) == before


def test_the_pages_of_an_open_sample_do_not_expire(store, web):
    sample = freeze(store, [log_row(story(web, "http://news.test/"), TRUE)], DAY).sample
    fetch_and_judge(store, settings_for(store, web), sample)
    assert prune(store, keep_days=0).bodies_expired == 0


def test_a_body_that_is_fetched_again_is_archived_again(store, web):
    settings = settings_for(store, web)
    night(store, settings, [log_row(story(web, "http://a.test/"), TRUE)])
    prune(store, keep_days=0)
    night(store, settings, [log_row(story(web, "http://b.test/"), TRUE)])
    assert (count(store, "bodies"), count(store, "tombstones")) == (1, 0)


@pytest.mark.parametrize("request_", [{"erase_urls": "http://www.private.test/cv"}, {"erase_sites": "Private.test"}])
def test_an_erased_page_is_nowhere_and_the_erasure_is_recorded(store, web, request_):
    settings = settings_for(store, web)
    url = story(web, "http://www.private.test/cv", "The applicant lives at 12 Quillfeather Lane with her two children.")
    short_link = web.serve("http://short.test/x", Resource(status=302, headers={"Location": url}))
    other = story(web, "http://notprivate.test/", "This page has the word Marrowbone, and it stays in the archive.")
    misquote = "The applicant lives at 12 Other Lane with her two children."
    night(store, settings, [log_row(url, misquote), log_row(short_link, misquote), log_row(other, TRUE)])
    citewatch.report(store=store.folder.location)
    before = query(store, FIGURES)
    assert files_with("Quillfeather", store.folder.root)

    prune(store, **request_)
    assert recheck_due(store, settings, DAY, budget=None, everything=True).urls == 1
    assert files_with("Quillfeather", store.folder.root) == []
    assert files_with("Marrowbone", store.folder.root)
    assert query(store, "SELECT fetches, bodies FROM erasures") == [(2, 1)]
    assert query(store, FIGURES) == before
    assert citewatch.verify(store=store.folder.location).problems == []
    assert citewatch.prune(store=store.folder.location, **request_).bodies_erased == 0


def test_a_readers_files_stay_until_it_has_left(filled, monkeypatch):
    monkeypatch.setattr("citewatch.warehouse.prune._WAIT_FOR_READERS_S", 0)
    with filled.views() as reader:
        assert prune(filled, keep_days=0).files_waiting > 0
        assert reader.connection.execute("SELECT count(body) FROM bodies").fetchall() == [(3,)]
    prune(filled)
    assert data_files(filled) == set(filled.snapshot().files)


def test_a_file_that_a_writer_is_about_to_commit_is_left_alone(filled):
    file = filled.write_rows(REJECTS, [{"sample": 2}])
    prune(filled)
    filled.commit("test", [file])
    assert count(filled, "rejects") == 1


def test_bodies_are_not_removed_under_a_run(filled):
    with only_run(Folder(filled.folder.location), "nightly"), pytest.raises(BusyError):
        prune(filled, keep_days=0)


def test_erasing_a_page_spares_its_copy_on_another_site_and_never_reads_that_for_it(store, web):
    private, mirror = (
        story(web, url, "It names Quillfeather.") for url in ("http://private.test/", "http://copy.test/")
    )
    night(store, settings_for(store, web), [log_row(private, TRUE), log_row(mirror, TRUE)])
    with_passage = "SELECT url FROM judgements WHERE passage IS NOT NULL"

    pruned = prune(store, erase_urls=[private])
    assert (pruned.fetches_erased, pruned.bodies_erased, count(store, "pages")) == (1, 0, 1)
    assert citewatch.rejudge(store=store.folder.location, read={"min_page_chars": 1}).fetches == 1
    assert query(store, with_passage) == [(mirror,)]

    assert prune(store, erase_urls=[mirror]).bodies_erased == 1
    assert files_with("Quillfeather", store.folder.root) == []


def test_erasing_a_url_erases_what_its_redirects_led_to(store, web):
    url = story(web, "http://private.test/cv", "The applicant lives at 12 Quillfeather Lane.")
    short_link = web.serve("http://short.test/x", Resource(status=302, headers={"Location": url}))
    night(store, settings_for(store, web), [log_row(short_link, TRUE)])
    story(web, url, "The applicant has left 12 Quillfeather Lane.")
    night(store, settings_for(store, web), [log_row(url, "The applicant has left 12 Other Lane.")])
    prune(store, erase_urls=[short_link])
    assert files_with("Quillfeather", store.folder.root) == []


def test_a_url_that_matches_nothing_is_refused_with_the_nearest_and_nothing_is_erased(store, web):
    urls = [story(web, f"http://news.test/{name}", name) for name in ("ferry", "a-long-story-of-trains")]
    night(store, settings_for(store, web), [log_row(url, TRUE) for url in urls])
    before = store.snapshot()
    with pytest.raises(citewatch.BadInputError, match=f"The nearest:\n  {urls[0]}\n"):
        prune(store, erase_urls=[urls[1], "news.test/fery"])
    assert store.snapshot() == before


@pytest.fixture
def small_disk(tmp_path):
    """A tmpfs of its own. Where this user may not mount one, a folder whose files may take as many bytes."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], capture_output=True).returncode == 0:
        yield disk
        subprocess.run(["umount", "--lazy", disk], check=True)
        return

    def free_bytes(_):
        return (8 << 20) - sum(path.stat().st_size for path in disk.rglob("*") if path.is_file())

    @contextmanager
    def writing(folder, name, unlimited=Folder.writing):
        with unlimited(folder, name) as file:
            yield file
            file.flush()
            if free_bytes(folder) < 0:
                raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Folder, "free_bytes", free_bytes)
        patch.setattr(Folder, "writing", writing)
        yield disk


@pytest.mark.parametrize("one_is_still_needed", [False, True])
def test_on_a_full_disk_prune_frees_space(small_disk, web, one_is_still_needed):
    store, draw = Store(small_disk / "store"), random.Random(1)
    settings = settings_for(store, web)
    urls = [story(web, f"http://news.test/{n}", draw.randbytes(150_000).hex(" ", 4)) for n in range(6)]
    for pair in (urls[:2], urls[2:4], urls[4:]):
        night(store, settings, [log_row(url, TRUE) for url in pair])
    if one_is_still_needed:  # an open sample needs a page of each file, so none can go whole
        rows = [log_row(url, TRUE, DAY + timedelta(1)) for url in urls[::2]]
        fetch_and_judge(store, settings, freeze(store, rows, DAY + timedelta(1)).sample)
    (small_disk / "filler").write_bytes(bytes(store.folder.free_bytes()))
    assert store.folder.free_bytes() == 0

    assert prune(store).files_compacted == 0
    assert prune(store, keep_days=0).bodies_expired == (3 if one_is_still_needed else 6)
    assert store.folder.free_bytes() > 500_000
    assert count(store, "bodies") == (3 if one_is_still_needed else 0)
    assert citewatch.verify(store=store.folder.location).problems == []
