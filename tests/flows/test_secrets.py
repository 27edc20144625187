import pytest

import citewatch
from citewatch.flows.runs import stage
from tests.support.pages import mixed_pairs
from tests.support.stores import files_with, write_log


def test_a_stages_crash_names_no_secret():
    @stage("Crash", tag="test")
    def crash():
        raise OSError("no answer from https://a.example/f?sig=hush")

    with pytest.raises(citewatch.CitewatchError, match=r"^OSError: no answer from https://a\.example/f\?sig=\*\*\*$"):
        crash()


@pytest.mark.slow
def test_prefect_stores_no_secret_of_a_logs_name_or_a_cited_url(web, tmp_path):
    log = write_log(tmp_path / "log;sig=hushed.jsonl", mixed_pairs(web, "story?access_token=hushed"))
    result = citewatch.run(log, day="2026-08-01", store=str(tmp_path / "store"), fetch=web.fetch_settings())
    assert result.citations == 4
    assert files_with("Night of 2026-08-01", tmp_path / "store.prefect")
    assert files_with("hushed", tmp_path / "store.prefect", tmp_path / "store/metrics") == []
