import pytest

import citewatch
from citewatch.tasks.publish.dashboard import publish_dashboard
from tests.support.browser import expect
from tests.support.monitoring import alerted, cited
from tests.support.stores import settings_for


@pytest.mark.slow
def test_each_alerts_link_lists_as_many_failures_as_it_counts(store, browser):
    settings = settings_for(store)
    bad_label = cited(labels={"model": "a&b ü"}, missing=12)
    alerts = alerted(store, settings, cited(verbatim=200, missing=3, http_403=2, http_404=130) + bad_label).alerts
    publish_dashboard(store, settings)
    citewatch.mute("dead_links:link", length="1d", config=settings)
    assert {alert.key: alert.rate.count for alert in alerts} == {
        "label_threshold:quote:model=a&b ü": 12,
        "dead_links:link": 130,
    }
    for alert in alerts:
        with browser.new_page() as page:
            page.goto(alert.link)
            expect(page.locator("#failure-count")).to_contain_text(str(alert.rate.count))
            expect(page.locator("#alerts")).to_contain_text("dead_links:link · muted until")
