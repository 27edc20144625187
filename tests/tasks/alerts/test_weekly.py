import json
from dataclasses import replace
from datetime import date

import pytest

from citewatch.schemas.log_rows import SourceDown
from citewatch.tasks.alerts.night import send_alerts
from tests.support.monitoring import alerted, cited
from tests.support.stores import query, settings_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights


@pytest.mark.parametrize(
    ("days", "weeks_ending"),
    [([2], []), ([3, 3, 4], [2]), ([4, 5], [2]), ([-3], []), ([-3, 4], [2]), ([3, 18], [2, 9, 16])],
    ids=["before", "once", "no run that day", "a source is down", "and is back", "weeks without a run"],
)
def test_each_week_is_summed_up_once(store, web, days, weeks_ending):
    """August 3 is a Monday. On a day with a minus, a source is down."""
    settings = settings_for(
        store, webhook=web.serve("/hook", "ok"), alerts={"weekly_summary": "Monday", "quiet_days": 99}
    )
    result = alerted(store, settings, cited(verbatim=39, missing=1))
    for day in days:
        down = [SourceDown("api", "HTTP status 503")] if day < 0 else []
        send_alerts(store, settings, date(2026, 8, abs(day)), replace(result, sources_down=down))
    sent = [each for each in (json.loads(visit.body) for visit in web.visits) if each["key"] == "weekly_summary"]
    assert [int(each["title"][-2:]) for each in sent] == weeks_ending
    assert all("2.50% (1 of 40" in each["body"] for each in sent[:1])
    assert query(store, "SELECT count(*) FROM alerts WHERE key = 'weekly_summary'") == [(0,)]
