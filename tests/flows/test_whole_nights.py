"""Nights that must not pass for calm, through the flow's own steps on a loopback web."""

import json
from itertools import count
from pathlib import Path

import pytest

from citewatch.cli.run import result_lines
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.publish.json_lines import to_json
from tests.support.pasts import later
from tests.support.published import INVENTED, texts
from tests.support.stores import log_row, night_result, query, settings_for

pytestmark = pytest.mark.slow

FACTS = [f"The harbour board counted {n} fishing boats at the eastern quay this spring." for n in range(100, 220)]


@pytest.fixture
def run(store, web):
    """Runs one day's rows, and gives the result."""
    web.serve("/hook", "ok")
    settings = settings_for(store, web, notify=[f"json://127.0.0.1:{web.port}/hook"])
    return lambda day, rows: night_result(store, settings, rows, later(day))


@pytest.fixture
def cite(web):
    """Gives new citations of one new page."""
    pages = count()

    def rows(day, true=0, false=0, status=200, **more):
        page = Resource(article(*FACTS[:true]), status=status)
        url = web.serve(f"http://news.test/{next(pages)}", page)
        quotes = FACTS[:true] + [f"{INVENTED} Again {n}." for n in range(false)]
        return [log_row(url, quote, later(day), line=line, **more) for line, quote in enumerate(quotes)]

    return rows


def told(result):
    return [f"{alert.state} {alert.key}" for alert in result.alerts]


def messages(web):
    return [json.loads(visit.body) for visit in web.visits_to("/hook")]


def test_two_runs_of_one_true_quote_do_not_end_an_alert(run, cite):
    assert told(run(0, cite(0, true=20, false=20))) == ["raised threshold:quote"]
    assert [told(run(day, cite(day, true=1))) for day in (1, 2)] == [[], []]


def test_runs_of_one_day_are_one_night_in_every_figure_and_one_good_night(store, run, cite):
    run(0, cite(0, true=20, false=20))
    second = run(0, cite(0, true=2))

    printed = json.loads(to_json(vars(second)))
    assert (printed["sample"], printed["citations"], printed["not_on_page_rate"]["of"]) == (2, 2, 2)
    assert (printed["night"]["samples"], printed["night"]["not_on_page_rate"]["of"]) == ([1, 2], 42)
    assert (printed["standing"], second.exit_status, second.alerts) == ("over", 1, [])
    assert "20 of 42" in "\n".join(result_lines(second))
    assert "20 of the 42 quotes" in texts(second.dashboard, "#lead")[0]
    assert 'citewatch_citations{verdict="on_page"} 22.0' in store.folder.read("metrics/citewatch.prom").decode()

    assert [told(run(1, cite(1, true=30))) for _ in range(2)] == [[], []]
    assert told(run(2, cite(2, true=30))) == ["recovered threshold:quote"]
    assert told(run(2, cite(2, true=25, false=8))) == ["raised threshold:quote"]  # as one run, the night was not good


def test_a_blocked_first_night_is_inconclusive_and_raises_one_alert(run, cite, web):
    result = run(0, cite(0, true=98, status=403) + cite(0, true=2))

    assert (result.standing, result.exit_status, told(result)) == ("inconclusive", 0, ["raised unreadable:quote"])
    assert [message["title"] for message in messages(web)] == ["citewatch: The unreadable share is 98.0%, over 50%"]
    assert "Inconclusive: 2 of 100 quotes could be judged, which is under half." in "\n".join(result_lines(result))
    assert texts(result.dashboard, "#standing") == ["? Inconclusive"]


def test_a_blocked_later_night_is_no_good_night(run, cite):
    run(0, cite(0, true=20, false=20))
    run(1, cite(1, true=40))
    result = run(2, cite(2, true=98, status=403) + cite(2, true=2))
    assert (result.standing, result.exit_status, told(result)) == ("inconclusive", 0, ["raised unreadable:quote"])


def test_bad_snippets_beside_a_true_quote_raise_their_alert_and_exit_1(run, cite):
    result = run(0, cite(0, false=80, kind=Kind.SNIPPET) + cite(0, true=1))

    assert (result.standing, result.exit_status, told(result)) == ("over", 1, ["raised threshold:snippet"])
    assert "The rate of snippets is over the 10% threshold." in "\n".join(result_lines(result))
    assert "80 of the 80 snippets" in texts(result.dashboard, "#lead")[0]


def test_a_rise_in_ten_values_of_a_label_is_one_message_and_so_is_its_end(store, run, cite, web):
    def night(day, true, false):
        customers = [row for n in range(10) for row in cite(day, true, false, customer=f"c{n}")]
        return run(day, customers + [row for _ in range(3) for row in cite(day, true=100, customer="big")])

    assert told(night(0, true=0, false=12)) == ["raised threshold:quote"]
    (message,) = messages(web)
    assert all(f"customer=c{n} (12 of 12)" in message["message"] for n in range(10))
    assert query(store, "SELECT count(*), count(part_of) FROM alerts") == [(11, 10)]

    assert [told(night(day, true=20, false=0)) for day in (1, 2)] == [[], ["recovered threshold:quote"]]
    assert len(messages(web)) == 2


def test_a_quote_that_is_shown_every_day_counts_once_towards_recovery(store, run, cite):
    run(0, cite(0, true=20, false=20))
    same = cite(0, true=20)
    for day in (1, 2):
        assert told(run(day, [log_row(row.url, row.quote, later(day)) for row in same])) == []


def test_the_tick_goes_when_no_citations_come_and_is_back_with_them(run, cite):
    assert texts(run(0, cite(0, true=30)).dashboard, "#standing") == ["✓ Not over the threshold"]
    assert texts(run(1, []).dashboard, "#standing") == ["! Not up to date"]
    page = run(2, [*cite(2, true=30), log_row("http://news.test/gone", None, later(2))]).dashboard
    assert texts(page, "#standing") == ["✓ Not over the threshold"]
    assert " dead 1 of " in texts(page, "#dead-link-rate")[0]
    assert "every page" not in Path(page).read_text()
