import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.analysis.summary import summarise
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.ingest.logs import read_logs
from tests.support.stores import DAY, query, write_log

URLS = [
    "https://a.test/",
    "https://WWW.a.test/",
    "https://nota.test/",
    "https://bücher.test/",
    "https://nota.test/",
    "",
]


@pytest.mark.parametrize(
    ("sites", "kept"),
    [
        (["a.test"], ["nota.test", "xn--bcher-kva.test"]),
        ("https://A.test/, Bücher.test", ["nota.test"]),
        (["*.a.test"], ["a.test", "nota.test", "xn--bcher-kva.test"]),
    ],
)
def test_rows_on_ignored_sites_are_left_out_and_counted(store, tmp_path, sites, kept):
    log = write_log(tmp_path / "log.jsonl", [(url, "A quote.") for url in URLS])
    freeze(store, read_logs([log], LogSettings(ignore_sites=sites)), DAY)
    assert [host for (host,) in query(store, "SELECT host FROM citations ORDER BY host")] == kept
    read = summarise(store, 1, ())
    assert (read.citations, read.duplicates, read.rejected, read.ignored) == (len(kept), 1, 1, 4 - len(kept))


@pytest.mark.parametrize("site", ["a.test/blog", "not a site"])
def test_what_is_no_site_is_refused(tmp_path, site):
    log = write_log(tmp_path / "log.jsonl", [(URLS[0], None)])
    with pytest.raises(BadInputError, match="whole sites"):
        list(read_logs([log], LogSettings(ignore_sites=[site])))
