import pytest
from click.testing import CliRunner

from citewatch.cli.report import export, report
from tests.support.published import FIRST_NIGHT, add_night


@pytest.fixture
def where(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_night(store, FIRST_NIGHT)
    return ["--store", store.folder.location]


def test_a_public_report_stays_out_of_the_nightly_dashboards_folder(store, where):
    printed = CliRunner().invoke(report, [*where, "--public"]).output
    assert printed == f"Dashboard: {store.folder.path('public-dashboard/index.html')}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--from 2026-09-01", "The store's nights go from 2026-08-01 to 2026-08-01"),
        ("--from 2026-08-02 --to 2026-08-01", "is after the last"),
        ("--to yesterday", "is not a day"),
    ],
)
def test_a_report_on_days_without_a_night_is_refused(where, arguments, words):
    assert words in str(CliRunner().invoke(report, [*where, *arguments.split()]).exception)


@pytest.mark.parametrize("arguments", ["--warc pages.warc", "--warc --out pages.warc", "--out pages.warc --warc"])
def test_the_warc_is_named_either_way(where, tmp_path, arguments):
    result = CliRunner().invoke(export, [*where, *arguments.split()])
    assert result.output == "Wrote 5 pages to pages.warc.\n"
    assert (tmp_path / "pages.warc").read_bytes().startswith(b"WARC/")


@pytest.mark.parametrize("arguments", ["", "--warc", "--warc a --out b"])
def test_an_export_needs_exactly_one_file(arguments):
    result = CliRunner().invoke(export, arguments.split())
    assert (result.exit_code, "Name the file" in result.output) == (2, True)
