import json
import re
import shutil
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.publish.dashboard import evidence, post_notice, publish_dashboard
from citewatch.warehouse.prune import erase, expire
from citewatch.warehouse.storage import Folder
from tests.support.published import INVENTED, NEXT_DAY, SECOND_NIGHT, TRUE, add_night, texts
from tests.support.stores import files_with, log_row, settings_for

pytestmark = pytest.mark.slow

THIRD_NIGHT = [log_row("http://blocked.test/third", TRUE, NEXT_DAY + timedelta(days=1))]
PAGE_WORDS = "Words only the page has"


def publish(store, **dashboard):
    return Path(publish_dashboard(store, settings_for(store, dashboard=dashboard)))


def versions(index):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in index.parent.rglob("*.*")}


def assert_whole(index):
    files, page = index.parent / "citewatch-files", index.read_text(encoding="utf-8")
    families = re.findall(r"\b[a-z]+-[0-9a-f]{20}\b", page)
    assert len(families) >= 4
    for family in families:
        head = (files / f"{family}.js").read_bytes()
        if family.startswith("failures") and b'"parts":1' in head:
            assert {f"{family}-list-0.js", f"{family}-evidence-0.js"} <= {path.name for path in files.iterdir()}


def test_only_what_changed_is_written_again(two_nights):
    index = publish(two_nights)
    first = versions(index)
    assert versions(publish(two_nights)) == first
    add_night(two_nights, THIRD_NIGHT)
    then = versions(publish(two_nights))
    assert [path for path in first if then[path] != first[path]] == [index]


def test_a_reader_meets_a_whole_dashboard_after_every_step(two_nights, monkeypatch):
    """Each step is also a point at which a kill could come."""
    index = publish(two_nights, evidence_samples=1)
    add_night(two_nights, THIRD_NIGHT)
    steps = []

    def watched(step):
        def and_look(folder, name, *content):
            step(folder, name, *content)
            steps.append((step.__name__, name))
            assert_whole(index)

        return and_look

    monkeypatch.setattr(Folder, "replace", watched(Folder.replace))
    monkeypatch.setattr(Folder, "delete", watched(Folder.delete))
    publish(two_nights, evidence_samples=1)
    assert steps[-1][0] == "delete"
    assert ("replace", "index.html") in steps
    assert files_with("private-path/altered", index.parent) == []


def test_a_public_report_leaves_nothing_private_and_keeps_the_files_of_others(two_nights, tmp_path):
    out, settings = tmp_path / "out", settings_for(two_nights)
    publish_dashboard(two_nights, settings, str(out))
    private = ("private-path", "private-ref", "private-customer", "northern bridge", PAGE_WORDS, "log.jsonl")
    assert all(files_with(marker, out) for marker in private)
    others = [out / "notes.txt", out / "citewatch-files" / "mine.js"]
    for path in others:
        path.write_text("mine")
    (out / f"index.html.{'0' * 32}.draft").write_text("private-path, left by a kill")

    index = publish_dashboard(two_nights, settings, str(out), public=True)
    assert [marker for marker in private if files_with(marker, out)] == []
    assert all(path.read_text() == "mine" for path in others)
    assert "5 of 10 quotes" in texts(index, "#not-on-page-rate")[0]
    (record,) = out.rglob("*.csv")
    assert len(record.read_text().splitlines()) == 1 + 14


def test_a_public_report_hides_the_host_of_a_signed_url_also_on_earlier_nights(store):
    add_night(store, [log_row("http://tenant.test/open", INVENTED)])
    assert files_with("tenant.test", publish(store, public=True).parent)
    add_night(store, [log_row("http://tenant.test/file?token=abc", INVENTED, NEXT_DAY)])
    assert files_with("tenant.test", publish(store, public=True).parent) == []


def test_the_public_setting_holds_for_notices_too(two_nights):
    index = publish(two_nights, public=True)
    post_notice(two_nights, settings_for(two_nights, dashboard={"public": True}), "Cannot read private-path.")
    assert texts(index, "#notice")
    assert files_with("private-path", index.parent) == []


def test_a_page_that_is_not_ours_is_never_replaced(store, tmp_path):
    (tmp_path / "index.html").write_text("my home page")
    with pytest.raises(BadInputError, match="not a citewatch dashboard"):
        publish_dashboard(store, settings_for(store), str(tmp_path))
    assert (tmp_path / "index.html").read_text() == "my home page"


def test_a_notice_needs_no_data_and_lasts_until_the_next_publication(two_nights, tmp_path):
    index, settings = publish(two_nights), settings_for(two_nights)
    good = index.read_bytes()
    shutil.move(two_nights.folder.path("data"), tmp_path / "away")
    post_notice(two_nights, settings, "The first.")
    assert post_notice(two_nights, settings, r"<i>The second</i> \1 <!--/notice-->") == str(index)
    assert texts(index, "#notice") == [r"These figures are not up to date. <i>The second</i> \1 <!--/notice-->"]
    assert "5 of 10 quotes" in texts(index, "#not-on-page-rate")[0]
    shutil.move(tmp_path / "away", two_nights.folder.path("data"))
    assert publish(two_nights).read_bytes() == good


def test_a_notice_on_the_first_night_gets_a_page_of_its_own(store):
    assert "The gate failed." in texts(post_notice(store, settings_for(store), "The gate failed."), "#notice")[0]


def test_erased_urls_and_expired_pages_vanish(two_nights):
    folder, url = publish(two_nights).parent, SECOND_NIGHT[5].url
    assert files_with(url, folder)
    erase(two_nights, url=url, dry_run=False)
    publish(two_nights)
    assert files_with(url, folder) == []
    assert files_with(PAGE_WORDS, folder)
    expire(two_nights, -100_000, dry_run=False)
    publish(two_nights)
    assert files_with(PAGE_WORDS, folder) == []


def reader_views(index):
    parts = (path.read_text(encoding="utf-8") for path in index.parent.rglob("pages-*-text-*.js"))
    pages = [page for part in parts for page in json.loads(part[part.index("{") : part.rindex(")")]).values()]
    return [page for page in pages if page["article"]]


def test_failures_have_a_reader_view_without_the_menu_until_they_are_erased(store):
    rows = [log_row(f"http://{site}.test/", INVENTED) for site in "ab"]
    add_night(store, rows)
    pages = reader_views(publish(store))
    assert len(pages) == 2
    assert all(PAGE_WORDS in page["article"] and len(page["article"]) < len(page["text"]) for page in pages)
    erase(store, url=rows[0].url, dry_run=False)
    assert len(reader_views(publish(store))) == 1
    assert reader_views(publish(store, public=True)) == []


def test_reader_views_are_limited_for_each_sample(two_nights, monkeypatch):
    monkeypatch.setattr(evidence, "NIGHTLY", replace(evidence.NIGHTLY, reader_views=2))
    assert len(reader_views(publish(two_nights, evidence_samples=1))) == 2


def test_a_run_publishes_the_first_pages_text_and_a_report_on_its_night_all(two_nights, monkeypatch):
    monkeypatch.setattr(evidence, "NIGHTLY", replace(evidence.NIGHTLY, text_chars=1))
    assert files_with(PAGE_WORDS, publish(two_nights).parent) == []
    index = publish_dashboard(two_nights, settings_for(two_nights), days=(NEXT_DAY, NEXT_DAY))
    assert len(reader_views(Path(index))) == 5


def test_a_sample_that_lost_its_judgements_keeps_its_published_counts(store):
    add_night(store, SECOND_NIGHT)
    store.commit("test", remove=[file.path for file in store.snapshot().files_of("all_judgements")])
    assert "5 of 10 quotes" in texts(publish(store), "#not-on-page-rate")[0]


def test_it_publishes_to_s3(two_nights):
    from tests.support.s3 import s3_server

    with s3_server() as s3:
        settings = settings_for(two_nights, dashboard={"location": f"s3://{s3.bucket}/board"})
        assert publish_dashboard(two_nights, settings) == f"s3://{s3.bucket}/board/index.html"
        post_notice(two_nights, settings, "The gate failed.")
        assert b"The gate failed." in s3.filesystem().cat_file(f"{s3.bucket}/board/index.html")
        publish_dashboard(two_nights, settings, settings.dashboard.location, public=True)
        files = s3.filesystem().cat(s3.filesystem().find(f"{s3.bucket}/board")).values()
        assert any(b"bad.test" in content for content in files)
        assert not any(b"private-path" in content for content in files)
