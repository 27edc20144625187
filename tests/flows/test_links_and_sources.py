"""Dead links, and sources that a good whole would hide, through the flow's own steps on a loopback web."""

import json
from itertools import count

import pytest

from citewatch.cli.run import result_lines
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.schemas.settings.logs import LogSettings
from citewatch.tasks.ingest.sources import cursors_for, pull_sources
from citewatch.tasks.publish.json_lines import to_json
from tests.support.pasts import later
from tests.support.published import INVENTED
from tests.support.stores import log_row, night_result, query, settings_for, write_log

pytestmark = pytest.mark.slow

FACTS = [f"The harbour board counted {n} fishing boats at the eastern quay this spring." for n in range(100, 700)]


def hook(web, name):
    web.serve(f"/{name}", "ok")
    return [f"json://127.0.0.1:{web.port}/{name}"]


def titles(web, name):
    return [json.loads(visit.body)["title"].removeprefix("citewatch: ") for visit in web.visits_to(f"/{name}")]


def told(result):
    return [f"{alert.state} {alert.key}" for alert in result.alerts]


@pytest.mark.parametrize("quote", [None, FACTS[0]], ids=["bare links", "quotes"])
def test_dead_links_going_from_2_of_59_to_41_of_67_give_one_alert_and_exit_1(store, web, quote):
    pages = count()

    def night(day, dead, of):
        served = [Resource(article(FACTS[0]), status=404 if n < dead else 200) for n in range(of)]
        urls = [web.serve(f"http://site{n}.test/{next(pages)}", page) for n, page in enumerate(served)]
        settings = settings_for(store, web, notify=hook(web, "all"), recheck={"ages_days": []})
        return night_result(store, settings, [log_row(url, quote, later(day)) for url in urls], later(day))

    calm = night(0, 2, 59)
    assert (calm.exit_status, calm.alerts, calm.dead_link_standing.standing) == (0, [], "under")
    result = night(1, 41, 67)
    assert (result.exit_status, told(result)) == (1, ["raised dead_links:link"])
    assert titles(web, "all") == ["The share of dead links is 61.2%, over the 20% limit"]
    rate = json.loads(to_json(vars(result)))["dead_link_rate"]
    assert (rate["count"], rate["of"]) == (41, 67)
    printed = "\n".join(result_lines(result))
    assert "41 of 67" in printed
    assert "The share of dead links is over the 20% limit." in printed
    metrics = store.folder.read("metrics/citewatch.prom").decode()
    assert 'citewatch_links{health="dead"} 41.0' in metrics
    assert "citewatch_over_max_dead_links 1.0" in metrics


def test_40_bad_quotes_beside_600_good_ones_give_one_alert_that_names_their_source(store, web, tmp_path):
    url = web.serve("http://news.test/", article(*FACTS))
    sources = [
        {"name": name, "path": f"{tmp_path}/{name}*", "notify": hook(web, name)} for name in ("chat", "helpdesk")
    ]
    settings = settings_for(store, web, sources=sources, notify=hook(web, "all"), recheck={"ages_days": []})

    def night(day, **logs):
        for name, quotes in logs.items():
            write_log(tmp_path / f"{name}{day}.jsonl", [(url, quote) for quote in quotes], f"{later(day)}T12:00:00Z")
        cursors = cursors_for(store, settings.sources, later(day))
        rows = pull_sources(settings.sources, LogSettings(), cursors, later(day))
        return night_result(store, settings, rows, later(day))

    result = night(0, chat=FACTS, helpdesk=[f"{INVENTED} Again {n}." for n in range(40)])
    title = "The not-on-page rate of the source helpdesk is 100.0%, over the 10% threshold"
    assert (result.exit_status, [alert.title for alert in result.alerts]) == (1, [title])
    assert (titles(web, "all"), titles(web, "helpdesk"), titles(web, "chat")) == ([title], [title], [])
    printed = json.loads(to_json(vars(result)))
    assert {name: each["standing"] for name, each in printed["sources"].items()} == {
        "chat": "under",
        "helpdesk": "over",
    }
    assert query(store, "SELECT value, count(*) FROM citation_labels GROUP BY ALL ORDER BY ALL") == [
        ("chat", 600),
        ("helpdesk", 40),
    ]
    assert (
        'citewatch_source_over_threshold{source="helpdesk"} 1.0' in store.folder.read("metrics/citewatch.prom").decode()
    )

    assert told(night(1, helpdesk=FACTS[:30])) == ["raised source_silent:chat"]
    assert titles(web, "chat") == ["The source chat has fallen silent"]
    assert told(night(2, chat=FACTS[:30], helpdesk=FACTS[30:60])) == [
        "recovered source_silent:chat",
        "recovered label_threshold:quote:source=helpdesk",
    ]
