"""What released documentation shows keeps its name."""

import inspect
import pkgutil
from dataclasses import fields, is_dataclass

import pytest

import citewatch

NAMES = """
    check freeze run run_demo sql connect report export review record_reviews recheck backfill rejudge compare init
    doctor schedule verify prune load_settings Checker BadInputError CitewatchError CheckResult RunResult Display
    Judgement Kind Outcome Rate Review Settings Standing Summary Verdict
"""
PARAMETERS = {
    "citewatch:Checker": "deadline_s keep_pages_s",
    "citewatch.flows.nightly:nightly.fn": "logs day store threshold config",
    "citewatch.flows.recheck:recheck.fn": "everything budget day store config",
    "citewatch.flows.backfill:backfill.fn": (
        "logs warcs archive first_day last_day max_gap_days again live day store config"
    ),
}
ATTRIBUTES = {
    "citewatch:Checker": "check acheck",
    "citewatch:CheckResult": "judgements exit_status",
    "citewatch:Judgement": "verdict outcome url note display passage_link page_unreadable",
    "citewatch:RunResult": (
        "sample sample_sha256 day is_new citations duplicates rejected verdicts outcomes not_on_page_rate kind rates "
        "by_age opened link_health found_elsewhere threshold standing gate alerts sources_down unfetched_urls "
        "dashboard exit_status"
    ),
    "citewatch.tasks.fetch.fetcher:Fetcher": "fetch_all",
    "citewatch.schemas.replies:Request": "url",
    "citewatch.schemas.replies:Reply": "url failure status",
    "citewatch.demo.web:Web": "serve fetch_settings",
    "citewatch.demo.articles:article": "__call__",
}


def test_every_public_name_is_exported():
    assert [name for name in NAMES.split() if name not in citewatch.__all__] == []
    assert all(callable(getattr(citewatch, name)) for name in citewatch.__all__)


@pytest.mark.parametrize("name", PARAMETERS)
def test_parameters_keep_their_names_and_order(name):
    expected = PARAMETERS[name].split()
    assert list(inspect.signature(pkgutil.resolve_name(name)).parameters)[: len(expected)] == expected


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_attributes_keep_their_names(name):
    found = pkgutil.resolve_name(name)
    present = {*dir(found), *(each.name for each in (fields(found) if is_dataclass(found) else ()))}
    assert set(ATTRIBUTES[name].split()) <= present
