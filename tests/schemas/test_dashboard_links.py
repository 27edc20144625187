from datetime import date

import pytest

from citewatch.schemas.dashboard_links import dashboard_fragment

DAY = date(2026, 8, 1)


@pytest.mark.parametrize(
    ("last", "filters", "fragment"),
    [
        (None, {}, "#night=2026-08-01"),
        (DAY, {"failures": "dead_link", "site": "a.test"}, "#night=2026-08-01&list=dead_link&site=a.test"),
        (date(2026, 8, 7), {"labels": {"team": "R&D |>"}}, "#from=2026-08-01&to=2026-08-07&label.team=R%26D+%7C%3E"),
    ],
)
def test_a_fragment_names_the_period_and_the_filters(last, filters, fragment):
    assert dashboard_fragment(DAY, last, **filters) == fragment
