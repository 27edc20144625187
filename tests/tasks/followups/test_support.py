import json
import socket
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import citewatch
from citewatch.cli import cli
from citewatch.cli.comparison_text import comparison_lines
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.schemas.log_rows import Claim
from citewatch.tasks.followups.support import judge_claims
from citewatch.tasks.ingest.freeze import freeze
from tests.support.chat_api import chat_api
from tests.support.commands import variables_for
from tests.support.pages import INVENTED, TRUE, story
from tests.support.stores import DAY, files_with, log_row, night_result, query, settings_for

FARES = "Pensioners' season tickets fall to 415 crowns under the tariff of harbour master Okafor."
BOTH = "The ferry company adds evening crossings, and season tickets fall to 415 crowns."
STATE = "SELECT coalesce(support, support_reason) FROM claims ORDER BY url, claim"
YES, REVIEW = ("likely_supported",), ("needs_review",)
APPROVAL = {"verdict": "supported", "passages": [TRUE]}


@pytest.fixture
def judge_here(monkeypatch):
    """Spares the start of a process."""

    def here(settings, **_):
        return SimpleNamespace(run=lambda function, items: function(items, settings), close=lambda: None)

    monkeypatch.setattr("citewatch.tasks.support_process.ReaderProcess", here)


def citing(url, *claims, quote=None):
    return replace(log_row(url, quote), claims=tuple(Claim(claim, claim) for claim in claims))


def test_claim_waits_for_its_second_page_and_erasure_takes_that_page_s_passage(store, web, judge_here):
    ferry, fares = story(web, "http://a.test/ferry"), web.serve("http://b.test/fares", Resource("Busy", 503))
    settings = settings_for(store, web, fetch=web.fetch_settings(max_wait_s=0), recheck={"ages_days": []})
    night_result(store, settings, [citing(ferry, BOTH), citing(fares, BOTH)])
    assert query(store, STATE) == [("other_page_unreadable",), ("unreadable",)]

    web.serve(fares, article(FARES))
    night_result(store, settings, [], DAY + timedelta(1))
    found = "SELECT support, support_passage, pages_read, pages_cited FROM claims ORDER BY url"
    assert query(store, found) == [(*YES, TRUE, 2, 2), (*YES, FARES, 2, 2)]
    assert judge_claims(store, settings, DAY, whole_store=True, again=True).claims == 0

    citewatch.prune(erase_urls=[fares], config=settings)
    assert query(store, found) == [(*YES, TRUE, 2, 2), (*YES, None, 2, 2)]
    assert files_with("Okafor", store.folder.location) == []

    freeze(store, [citing(ferry, INVENTED), citing(fares, FARES)], DAY)  # old citations gain claims
    judge_claims(store, settings, DAY)
    assert query(store, STATE) == [REVIEW, YES, ("page_gone",), YES]


def test_failing_judge_changes_no_verdict_and_the_next_run_asks_again(store, web, judge_here):
    rows = [citing(story(web, "http://a.test/ferry"), TRUE, quote=TRUE)]
    with chat_api(400, APPROVAL) as api:
        settings = settings_for(store, web, support=api.settings)
        result = night_result(store, settings, rows)
        assert (result.verdicts["on_page"], result.is_published, result.exit_status) == (1, True, 4)
        assert (result.support_failed, query(store, STATE)) == ("HTTP status 400", [("judge_failed",)])
        later = night_result(store, settings, [])
    states = [alert.state for night in (result, later) for alert in night.alerts if alert.key == "support_failed"]
    assert (states, later.exit_status) == (["raised", "recovered"], 0)
    assert query(store, STATE) == [YES]


def test_judge_that_hangs_is_cut_off(store, web):
    night_result(store, settings_for(store, web), [citing(url := story(web, "http://a.test/ferry"))])
    freeze(store, [citing(url, TRUE)], DAY)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        api = {"judge": "llm", "model": "tiny", "url": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        judged = judge_claims(store, settings_for(store, support=api | {"deadline_s": 0.2}), DAY)
    assert ("over 0.2 s" in judged.failure, query(store, STATE)) == (True, [("judge_failed",)])


def test_budget_is_a_night_s_and_another_judge_is_paired_with_the_first(store, web, judge_here):
    claims = [f"The ferry company adds evening crossings to pier {number}." for number in range(101, 111)]
    night_result(store, settings_for(store, web), [citing(story(web, "http://a.test/ferry"), *claims)])
    with chat_api(APPROVAL) as api:
        settings = settings_for(store, web, support=api.settings | {"budget_calls": 4})
        assert [citewatch.rejudge(config=settings).claims.claims for _ in range(2)] == [4, 0]
    assert len(api.requests) == 4
    assert sorted(query(store, STATE)) == [YES] * 4 + [REVIEW] * 6  # the first judge's answers stand for the rest

    comparison = citewatch.compare(config=settings)
    assert comparison.claims == citewatch.compare(judges=("lexical", "llm"), config=settings).claims
    assert (comparison.claims.judges, comparison.claims.pairs) == (("lexical:1", "llm:1+tiny"), 4)
    assert "Likely supported under the second only: 4" in "\n".join(comparison_lines(comparison))
    with pytest.raises(citewatch.BadInputError, match=r"It has: llm:1\+tiny, lexical:1"):
        citewatch.compare(judges=("lexical", "nli"), config=settings)


@pytest.mark.parametrize(
    ("answers", "budget", "requests", "judged"),
    [((429, 503, APPROVAL), 6, [6, 6], 4), ((503,), 6, [6, 6], 0), ((400,), 7, [5, 7], 0), ((400,), 99, [5, 10], 0)],
    ids=["retries", "retries that fail", "asked again", "five failures in a row"],
)
def test_every_request_counts_against_the_budget_and_a_judge_that_keeps_failing_is_left(
    store, web, judge_here, answers, budget, requests, judged
):
    claims = [f"The ferry company adds evening crossings to pier {number}." for number in range(101, 113)]
    night_result(store, settings_for(store, web), [citing(story(web, "http://a.test/ferry"), *claims)])
    with chat_api(*answers) as api:
        settings = settings_for(store, support=api.settings | {"budget_calls": budget, "connections": 1})
        for so_far in requests:
            judge_claims(store, settings, DAY, again=True)
            assert len(api.requests) == so_far
        assert query(store, STATE).count(YES) == judged
        judge_claims(store, settings, DAY + timedelta(1), again=True)
    assert len(api.requests) > requests[-1]


def log_of(tmp_path, url, claims):
    rows = ({"url": url, "claim": claim, "timestamp": "2026-08-01T12:00:00Z"} for claim in claims)
    (tmp_path / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(tmp_path / "log.jsonl")


def test_the_seed_alone_draws_the_claims_within_the_budget(tmp_path, web, judge_here):
    claims = [f"The ferry company adds crossings to pier {number}." for number in range(12)]
    url = story(web, "http://a.test/ferry")

    def drawn(order, seed):
        with chat_api(APPROVAL) as api:
            support = api.settings | {"budget_calls": 3, "seed": seed}
            result = citewatch.check(log_of(tmp_path, url, order), claims=True, support=support, **fetching)
        (judgement,) = result.judgements
        assert [each.support_reason for each in judgement.claims].count("over_budget") == 9
        return {each.claim for each in judgement.claims if each.support}

    fetching = {"config": citewatch.Settings(fetch=web.fetch_settings())}
    assert drawn(claims, 0) == drawn(claims[::-1], 0) != drawn(claims, 1)


def test_check_writes_each_claim_and_shows_those_that_need_review(tmp_path, web):
    url, out = story(web, "http://a.test/ferry"), tmp_path / "claims.jsonl"
    arguments = ["check", log_of(tmp_path, url, [TRUE, BOTH]), "--claims-out", str(out)]
    done = CliRunner().invoke(cli, [*arguments, "--claims"], env=variables_for(web))
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert [(row["url"], row["claim"], row["support"]) for row in rows] == [(url, BOTH, *REVIEW), (url, TRUE, *YES)]
    assert "Nowhere on the page: the figure 415." in done.output
    with pytest.raises(citewatch.BadInputError, match="needs --claims"):
        citewatch.check(arguments[1], claims_out=out)


@pytest.mark.slow
def test_nli_sees_swapped_roles_that_words_do_not_show(tmp_path, web):
    url = story(web, "http://a.test/ferry", "In the final, the Rovers defeated the Wanderers.")
    log = log_of(tmp_path, url, ["The Rovers defeated the Wanderers.", "The Wanderers defeated the Rovers."])
    config = citewatch.Settings(fetch=web.fetch_settings())
    support = {"judge": "nli", "model": "cross-encoder/nli-deberta-v3-small"}
    (judgement,) = citewatch.check(log, claims=True, support=support, config=config).judgements
    assert [(each.support,) for each in judgement.claims] == [YES, REVIEW]

    result = citewatch.check(log, claims=True, support=support | {"model": str(tmp_path)}, config=config)
    assert (result.exit_status, "cannot be loaded" in result.support_failed) == (4, True)
