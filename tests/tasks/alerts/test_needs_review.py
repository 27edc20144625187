from datetime import UTC, datetime

import pytest

from citewatch.schemas.tables import ALL_SUPPORTS, CITATION_CLAIMS
from citewatch.tasks.alerts.night import send_alerts
from tests.support.monitoring import cited, day_of, judged, result_of
from tests.support.stores import close_sample, query, settings_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights


def alerts_of_night(store, doubted, version="1"):
    """A night of 100 claims, each on a site of its own."""
    settings, now = settings_for(store), datetime.now(UTC)
    citations = cited(labels={"model": "small"}, verbatim=100)
    sample = judged(store, citations, tamper=lambda rows: [row.update(fetch_id="f") for row in rows])
    rows = [
        {"sample": sample, "citation_id": id_, "claim_id": id_, "occurrence_id": occurrence, "day": day_of(sample)}
        | {"fetch_id": "f", "pages_read": 1, "pages_cited": 1, "judged_at": now, "frozen_at": now}
        | {"support_judge": "lexical", "support_version": version}
        | {"support": "needs_review" if n < doubted else "likely_supported"}
        for n, (id_, occurrence) in enumerate(
            query(store, "SELECT citation_id, occurrence_id FROM occurrences WHERE sample = ?", sample)
        )
    ]
    store.commit("support", [store.write_rows(table, rows) for table in (CITATION_CLAIMS, ALL_SUPPORTS)])
    close_sample(store, sample)
    result = result_of(store, settings, sample)
    assert result.exit_status == 0
    return send_alerts(store, settings, day_of(sample), result)


@pytest.mark.parametrize(("version", "alerts"), [("1", 1), ("2", 0)])
def test_jump_counts_only_under_one_judge(store, version, alerts):
    assert alerts_of_night(store, 30) == []
    assert len(alerts_of_night(store, 70, version)) == alerts


def test_jump_accuses_nobody_and_recovers(store):
    _, (raised,), waiting, (ended,) = (alerts_of_night(store, doubted) for doubted in (20, 60, 20, 20))
    assert raised.key == ended.key == "needs_review_jump:lexical-1"
    assert raised.title == "The share of claims that need review jumped from 20.0% to 60.0%"
    assert ("model=small (60 of 100)" in raised.body, "Outcomes" in raised.body) == (True, False)
    assert raised.link.endswith("&list=needs_review")
    assert (waiting, ended.state) == ([], "recovered")
