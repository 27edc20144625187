import pytest

from tests.support.monitoring import alerted, cited, published
from tests.support.stores import settings_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights


def told(result):
    return [f"{alert.state} {alert.key}" for alert in result.alerts]


def sources(**own):
    return [{"name": name, "path": name, **settings} for name, settings in own.items()]


def of(source, **outcomes):
    return cited(labels={"source": source}, **outcomes)


@pytest.mark.parametrize(
    ("night", "settings", "keys", "status"),
    [
        (cited(verbatim=85, http_404=15), {}, ["dead_links_jump:link"], 0),
        (cited(verbatim=85, http_404=15), {"max_dead_links": 0.05}, ["dead_links:link"], 1),
        (cited(soft_404=40, timeout=1), {}, ["dead_links:link"], 1),
        (cited(verbatim=10, http_404=20, http_403=70), {}, ["dead_links:link", "unreadable:quote"], 1),
        (cited(verbatim=300) + cited("gone.example", http_410=12), {}, ["dead_links_site:link:gone.example"], 0),
    ],
)
def test_dead_links_raise_their_own_alerts_and_no_other(store, night, settings, keys, status):
    published(store, cited(verbatim=300, http_404=3) + cited("gone.example", verbatim=20))
    result = alerted(store, settings_for(store, **settings), night)
    assert ([alert.key for alert in result.alerts], result.exit_status) == (keys, status)
    assert "dead links" in result.alerts[0].title
    assert not any("http_404" in alert.body for alert in result.alerts[1:])


def test_alert_on_dead_links_ends_after_two_good_nights(store):
    nights = [cited(verbatim=20, http_404=20), cited(verbatim=30), cited(verbatim=30)]
    assert [told(alerted(store, settings_for(store), night)) for night in nights] == [
        ["raised dead_links:link"],
        [],
        ["recovered dead_links:link"],
    ]


GOOD = of("a", verbatim=400)
ON_B = "label_threshold:quote:source=b"


@pytest.mark.parametrize(
    ("configured", "night", "keys"),
    [
        (sources(a={}, b={"threshold": 0.6}), GOOD + of("b", verbatim=20, missing=20), []),
        (sources(a={}, b={"threshold": 0.01}), GOOD + of("b", verbatim=92, missing=8), [ON_B]),
        (sources(a={}, b={}), GOOD + of("b", missing=6), [ON_B]),
        (sources(a={}, b={}), GOOD + of("b", missing=200), [ON_B]),
        (sources(a={}, b={}), GOOD + of("b", http_404=30), ["dead_links_label:link:source=b"]),
        (sources(b={}), of("b", missing=40), ["threshold:quote"]),
        (sources(b={"threshold": 0.01}), of("b", verbatim=92, missing=8), [ON_B]),
        (
            sources(a={}, b={}),
            of("a", missing=30) + of("b", missing=30),
            ["label_threshold:quote:source=a", ON_B, "threshold:quote"],
        ),
    ],
)
def test_source_stands_against_its_own_limits(store, configured, night, keys):
    result = alerted(store, settings_for(store, sources=configured, alerts={"labels": ["model"]}), night)
    assert ([alert.key for alert in result.alerts], result.exit_status) == (keys, int(bool(keys)))


def test_source_is_silent_only_after_the_quiet_days_and_until_it_is_removed(store):
    settings = settings_for(store, sources=sources(a={}, b={}), alerts={"quiet_days": 2})
    both, one = of("a", verbatim=2) + of("b", verbatim=2), of("a", verbatim=2)
    assert [told(alerted(store, settings, night)) for night in (both, one, one)] == [[], [], ["raised source_silent:b"]]
    assert told(alerted(store, settings_for(store, sources=sources(a={})), one)) == ["recovered source_silent:b"]
