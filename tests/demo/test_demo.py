import json
from datetime import date

import pytest

import citewatch
from citewatch.demo.audit import generate_audit
from citewatch.tasks.ingest.freeze import freeze
from citewatch.warehouse.store import Store
from citewatch.warehouse.verify import verify
from tests.support.commands import command
from tests.support.pasts import QUOTE
from tests.support.stores import DAY, log_row, query


@pytest.mark.slow
def test_the_demo_gives_the_audits_table_after_weeks_of_history(tmp_path, closed_port):
    (tmp_path / "citewatch.toml").write_text("this is not TOML")
    nowhere = f"http://127.0.0.1:{closed_port}"
    users = {"CITEWATCH_THRESHOLD": "0.01", "CITEWATCH_STORE": "mine", "PREFECT_API_URL": nowhere}
    done = command("demo", "--json", cwd=tmp_path, env=users | {"http_proxy": nowhere, "HTTP_PROXY": nowhere})
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)

    outcomes = result["outcomes"]
    assert sum(outcomes.pop(f"http_{status}") for status in (401, 402, 404, 406, 410)) == 16
    assert sum(outcomes.pop(reason) for reason in ("network", "too_little_text", "paywall")) == 10
    judged = {"verbatim": 463, "split": 17, "mostly_missing": 30, "missing": 3}
    assert outcomes == judged | {"http_403": 50, "pdf_without_text": 21, "http_429": 12, "timeout": 11}
    rates = [result["not_on_page_rate"], result["rates"]["quote"]["without_artefacts"]]
    assert [(rate["count"], rate["of"]) for rate in rates] == [(33, 513), (25, 513)]
    assert (result["citations"], result["alerts"]) == (633, [])
    assert all(check["passed"] for check in result["gate"])

    store = Store(tmp_path / "demo-store")
    assert "Pages drift" in (tmp_path / "demo-store/dashboard/index.html").read_text()
    assert {history for (history,) in query(store, "SELECT history FROM drift")} == {
        *("held", "removed", "appeared", "never_there", "unknown")
    }
    changes = "SELECT bool_or(link_rot), bool_or(article_changed), bool_and(article_changed) FROM drift"
    assert query(store, changes) == [(True, True, False)]
    assert query(store, "SELECT DISTINCT how FROM twins ORDER BY how") == [("link",), ("sample",)]
    bad_nights = "SELECT sample FROM judgements GROUP BY sample HAVING avg((verdict = 'not_on_page')::INT) > 0.18"
    assert sorted(query(store, bad_nights)) == [(4,), (5,), (6,), (7,)]
    claims = "SELECT count(*), count(support), count_if(support = 'needs_review'), count_if(stale) FROM claims"
    assert (query(store, claims), result["claims"]) == ([(11, 10, 3, 1)], None)
    assert verify(store).problems == []
    assert not (tmp_path / "mine").exists()


@pytest.mark.slow
def test_a_second_demo_replaces_the_first_and_prints_the_same(tmp_path):
    first, second = (command("demo", "--store", "a b", cwd=tmp_path) for _ in range(2))
    assert (first.returncode, second.returncode, first.stdout) == (0, 0, second.stdout)
    assert all(
        words in first.stdout
        for words in ("generated", "6.43%", "4.87%", "120 of 633", "33 of 513", "a b/dashboard/index.html")
    )
    assert len(first.stdout.splitlines()) <= 24


@pytest.mark.parametrize("held", ["a store", "a demo's store with more in it", "a file"])
def test_a_folder_that_is_not_a_demos_is_left_alone(tmp_path, held):
    if held == "a file":
        (tmp_path / "notes.txt").write_text("mine")
    else:
        freeze(Store(tmp_path), [log_row("http://a.test/", QUOTE)], DAY)
    if "demo" in held:
        generate_audit(date(2026, 1, 1)).write_log(tmp_path / "citewatch-demo-log.jsonl")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(citewatch.BadInputError, match="Name a new folder"):
        citewatch.run_demo(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before
