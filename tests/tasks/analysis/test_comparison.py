import json
from datetime import timedelta
from itertools import count

import pytest
from click.testing import CliRunner

import citewatch
from citewatch.cli import cli
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.identities import citation_id
from citewatch.schemas.tables import ALL_JUDGEMENTS
from citewatch.schemas.verdicts import VERDICT_OF, Kind
from citewatch.tasks.ingest.freeze import freeze
from tests.support.archives import NOON, QUOTE
from tests.support.stores import DAY, close_sample, log_row

SEPTEMBER = DAY + timedelta(31)
_seconds = count()


def cite(store, citations, day=DAY, quote=QUOTE, site="site", **more):
    rows = [log_row(f"http://{site}{n % 20}.test/{n}", quote, day, **more) for n in range(citations)]
    sample = freeze(store, rows, day).sample
    return [{"sample": sample, "citation_id": citation_id(row.url, quote, day)} for row in rows]


def judge(store, citations, outcomes, purpose="first", **columns):
    at = NOON + timedelta(seconds=next(_seconds))
    common = {"purpose": purpose, "judge_version": "1", "judged_at": at, "fetched_at": at} | columns
    rows = [
        common | cited | {"fetch_id": purpose + cited["citation_id"], "outcome": each, "verdict": VERDICT_OF[each]}
        for cited, each in zip(citations, outcomes, strict=True)
    ]
    store.commit("judge", [store.write_rows(ALL_JUDGEMENTS, rows)])


def compare(store, **question):
    return citewatch.compare(store=store.folder.location, **question)


MOVES = {
    ("missing", "verbatim"): 3,
    ("verbatim", "altered"): 12,
    ("verbatim", "bot_wall"): 2,
    ("paywall", "missing"): 1,
    ("verbatim", "split"): 4,
    ("verbatim", "verbatim"): 11,
}


@pytest.mark.parametrize(
    ("second", "question"),
    [
        ({"judge_version": "2"}, {"judges": ("1", "2")}),
        ({"purpose": "recheck"}, {"checks": ("first", "latest")}),
    ],
)
def test_gains_and_losses_stand_apart_and_unreadable_pages_are_neither(store, second, question):
    before, after = zip(*(move for move, times in MOVES.items() for _ in range(times)), strict=True)
    citations = cite(store, len(before) + 1)
    judge(store, citations, [*before, "missing"])  # the last has no partner
    judge(store, citations[:-1], after, note="\x1b[2Jchanged", **second)
    comparison = compare(store)
    paired = comparison.paired
    assert comparison == compare(store, **question)
    assert (paired.pairs, len(paired.gains), len(paired.losses), paired.other_outcomes) == (30, 3, 12, 4)
    assert (len(paired.no_longer_judged), len(paired.newly_judged), comparison.warnings) == (2, 1, [])
    assert paired.net.low < paired.net.value == pytest.approx(-9 / 30)

    text = CliRunner().invoke(cli, ["compare", "--store", store.folder.location], color=True).output
    assert all(change.citation_id[:12] in text for change in paired.losses + paired.no_longer_judged)
    assert "\x1b[2J" not in text
    printed = json.loads(CliRunner().invoke(cli, ["compare", "--store", store.folder.location, "--json"]).output)
    assert len(printed["paired"]["losses"]) == 12


@pytest.mark.parametrize(
    "question", [{}, {"samples": (1, 2)}, {"periods": ("2026-08", "2026-09-01..2026-09-30")}, {"models": ("a", "b")}]
)
def test_without_pairs_both_rates_and_their_difference_are_given(store, question):
    judge(store, cite(store, 200, model="a"), ["missing"] * 20 + ["verbatim"] * 160 + ["timeout"] * 20)
    judge(store, cite(store, 200, SEPTEMBER, model="b"), ["missing"] * 60 + ["verbatim"] * 140)
    close_sample(store, 1), close_sample(store, 2)
    comparison = compare(store, **question)
    assert [(side.not_on_page_rate.count, side.not_on_page_rate.of) for side in comparison.sides] == [
        (20, 180),
        (60, 200),
    ]
    assert 0 < comparison.difference.low < comparison.difference.value == pytest.approx(60 / 200 - 20 / 180)
    assert (comparison.paired, comparison.warnings) == (None, [])


@pytest.mark.parametrize(
    ("cited", "judged", "warning"),
    [
        ({}, {"language": "de"}, "mix of language"),
        ({}, {"page_format": "pdf"}, "mix of format"),
        ({"quote": QUOTE * 5}, {}, "mix of quote length"),
        ({"site": "other"}, {}, "mix of site"),
        ({}, {"judge_version": "2"}, "judge's version differs"),
    ],
)
def test_change_of_ruler_is_warned_of(store, cited, judged, warning):
    judge(store, cite(store, 100), ["verbatim"] * 100)
    judge(store, cite(store, 100, SEPTEMBER, **cited), ["verbatim"] * 100, **judged)
    (given,) = compare(store, samples=(1, 2)).warnings
    assert warning in given


def test_kinds_are_not_mixed(store):
    citations = cite(store, 2) + cite(store, 3, site="other", kind=Kind.SNIPPET)
    judge(store, citations, ["verbatim"] * 5)
    judge(store, citations, ["missing"] * 5, judge_version="2")
    assert (compare(store).paired.pairs, compare(store, kind="snippet").paired.pairs) == (2, 3)
    assert "leaves out 3 snippets" in compare(store).warnings[-1]


def test_one_sample_has_nothing_to_compare_and_questions_about_it_say_why(store):
    judge(store, cite(store, 1, model="a"), ["verbatim"])
    assert (compare(store).what, compare(store).sides) == ("nothing", [])
    for question, message in [
        ({"judges": ("1", "7")}, "judge versions: 1"),
        ({"judges": ("1", "1")}, "two that differ"),
        ({"models": ("a", "z")}, "the model z. The store has: a"),
        ({"checks": ("first", "archive")}, "citewatch backfill"),
        ({"checks": ("first", "last")}, "first, latest, archive"),
        ({"periods": ("2026-08", "2025")}, "in 2025-01-01 to 2025-12-31"),
        ({"periods": ("2026-08-01", "2026-08-02"), "on": "archive"}, "in 2026-08-01 or 2026-08-02 with --on archive"),
        ({"periods": ("2026", "2026-08")}, "overlap"),
        ({"periods": ("July", "2026-08")}, "not a period"),
        ({"samples": (1, 2), "models": ("a", "b")}, "Give one of"),
    ]:
        with pytest.raises(BadInputError, match=message):
            compare(store, **question)
