import json
import re
import tomllib
from datetime import timedelta
from pathlib import Path

import pytest

from citewatch.demo.web import Resource
from citewatch.flows.batches import collect_pages
from citewatch.flows.runs import Run
from citewatch.schemas.errors import CitewatchError
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.ingest.sources import cursors_for, pull_sources
from citewatch.tasks.publish import langfuse_scores
from citewatch.tasks.publish.langfuse_scores import write_scores
from tests.support.langfuse import SECRET_KEY, langfuse_server
from tests.support.logs import rows
from tests.support.pages import TRUE, story
from tests.support.stores import DAY, night, night_result, settings_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights

FALSE = "The council has voted to close the harbour to all traffic for good"


@pytest.fixture
def langfuse(monkeypatch):
    monkeypatch.setenv("LANGFUSE_SECRET_KEY", SECRET_KEY)
    real_now = langfuse_scores._now
    with langfuse_server() as server:
        monkeypatch.setattr(langfuse_scores, "_now", lambda: real_now() + timedelta(server.today))
        yield server


@pytest.fixture
def settings(store, web, langfuse):
    """With the manual's own recipe as its source."""
    manual = (Path(__file__).parents[3] / "docs/sources.md").read_text(encoding="utf-8")
    recipe = re.search(r"## Langfuse.*?```toml\n(.*?)```", manual, re.DOTALL)[1]
    (source,) = tomllib.loads(recipe.replace("https:", "http:").replace("cloud.langfuse.com", langfuse.host))["sources"]
    return settings_for(store, web, sources=[source | {"write_scores": True, "retries": 0}])


def answer(langfuse, trace, *citations):
    cited = [{"type": "web_search_result_location", "url": url, "cited_text": quote} for url, quote in citations]
    message = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "So.", "citations": cited}]}
    named = {"id": f"of-{trace}", "traceId": trace, "type": "GENERATION", "providedModelName": "claude-x"}
    langfuse.observations.append(named | {"startTime": f"{DAY}T09:00:00.000Z", "output": json.dumps(message)})


def pull(store, settings):
    return list(pull_sources(settings.sources, settings.logs, cursors_for(store, settings.sources, DAY), DAY))


def held(langfuse, name="not_on_page_rate"):
    return sorted(
        (each["traceId"], each["value"]) for each in langfuse.scores.values() if each["name"] == f"citewatch_{name}"
    )


def test_recipe_reads_every_page_of_observations(store, settings, langfuse):
    for number in range(250):
        answer(langfuse, f"t{number}", ("http://news.test/a", TRUE))
    read = [(row.ref, row.quote, row.labels["model"]) for row in rows(pull(store, settings))]
    assert sorted(read) == sorted((f"t{number}", TRUE, "claude-x") for number in range(250))


def test_each_trace_has_its_scores_once_through_failures_repeats_and_restatements(store, web, settings, langfuse):
    page = story(web, "http://news.test/a")
    dead, blocked = (web.serve(f"http://news.test/{status}", Resource(status=status)) for status in (404, 403))
    answer(langfuse, "a", (page, TRUE), (page, FALSE), (dead, TRUE))
    answer(langfuse, "b", (blocked, TRUE))
    langfuse.trouble = lambda: langfuse.writes == 2 and 503
    result = night_result(store, settings, pull(store, settings))
    assert (result.is_published, result.exit_status, result.scores_failed) == (True, 4, "langfuse: HTTP status 503")
    assert "scores_failed" in [alert.key for alert in result.alerts]

    langfuse.today += 1
    write_scores(store, settings, DAY)
    assert (held(langfuse), held(langfuse, "dead_links")) == ([("a", 0.5)], [("a", 1)])
    assert held(langfuse, "unreadable_rate") == [("a", 0.5), ("b", 1)]

    langfuse.today += 1
    writes, commits = langfuse.writes, store.snapshot().number
    write_scores(store, settings, DAY)
    assert (langfuse.writes, store.snapshot().number) == (writes, commits)

    answer(langfuse, "a", (page, f"{FALSE}, again"), (page, f"{FALSE}, it says"))
    answer(langfuse, "late", (page, TRUE))
    result = night_result(store, settings, pull(store, settings))
    assert (result.scores_failed, held(langfuse)) == (None, [("a", 0.75), ("late", 0)])
    assert ("scores_failed", "recovered") in [(alert.key, alert.state) for alert in result.alerts]


def test_nothing_is_written_before_the_gate_and_a_wrong_key_is_named(store, web, settings, langfuse, monkeypatch):
    answer(langfuse, "a", (story(web, "http://news.test/a"), TRUE))
    night(store, settings, pull(store, settings))
    answer(langfuse, "b", (story(web, "http://news.test/b"), TRUE))
    assert collect_pages(Run(settings, DAY), freeze(store, pull(store, settings), DAY).sample)
    write_scores(store, settings, DAY)
    assert held(langfuse) == [("a", 0)]

    answer(langfuse, "c", ("http://news.test/a", TRUE))
    freeze(store, pull(store, settings), DAY)
    monkeypatch.setenv("LANGFUSE_SECRET_KEY", "wrong")
    with pytest.raises(CitewatchError, match="401"):
        write_scores(store, settings, DAY)
