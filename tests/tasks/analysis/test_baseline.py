import json
import random

import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.analysis.baseline import compare_with_baseline
from citewatch.tasks.ingest.baselines import read_baseline

VERDICTS = {"+": "on_page", "-": "not_on_page", "?": "unreadable", "x": "unreadable"}


def rows(marks, page="a", quote="q"):
    """A row for each mark, each on a site of its own. `?` is a 403, and `x` a 404."""
    return [
        {"url": f"https://s{n}.example/{page}", "site": f"s{n}.example", "kind": "quote", "quote": quote}
        | {"verdict": VERDICTS[mark], "outcome": "missing", "refs": [f"r{n}"], "judge_version": "5"}
        | {"page_unreadable": {"?": "http_403", "x": "http_404"}.get(mark)}
        for n, mark in enumerate(marks)
    ]


USUAL = "-" * 20 + "+" * 80
CASES = {
    "the same failures": (rows(USUAL), False, 0),
    "five pairs lost": (rows("-" * 25 + "+" * 75), False, 5),
    "six pairs lost": (rows("-" * 26 + "+" * 74), True, 6),
    "six lost with other words on the same pages": (rows("-" * 26 + "+" * 74, quote="other"), True, 26),
    "as many gained as lost": (rows(USUAL[::-1]), False, 20),
    "other pages, six more failures": (rows("-" * 26 + "+" * 74, "b"), False, 26),
    "other pages, far more failures": (rows("-" * 45 + "+" * 55, "b"), True, 45),
    "the same, and a few bad new ones": (rows(USUAL) + rows("-" * 8, "b"), True, 8),
    "one new failure": (rows(USUAL) + rows("-", "b"), False, 1),
    "good pages now refuse us": (rows("-" * 20 + "?" * 40 + "+" * 40), False, 0),
    "known failures refuse us, and fewer new ones come": (rows("?" * 20 + "-" * 15 + "+" * 65), True, 15),
    "links died": (rows("-" * 20 + "x" * 10 + "+" * 70), True, 10),
}


@pytest.mark.parametrize(("now", "is_worse", "new"), CASES.values(), ids=CASES)
def test_only_a_provable_rise_is_worse(store, now, is_worse, new):
    with store.views() as views:
        compared = compare_with_baseline(views, rows(USUAL), now)
    assert (compared.is_worse, len(compared.new_failures)) == (is_worse, new)


def test_a_rise_that_is_split_between_pairs_and_other_pages_is_proof(store):
    marks = "-" * 5 + "+" * 45
    with store.views() as views:
        assert compare_with_baseline(views, rows("+" * 50), rows(marks) + rows(marks, "b")).is_worse


def as_kind(kind, some_rows):
    return [row | {"kind": kind} for row in some_rows]


@pytest.mark.parametrize(
    ("before", "now", "kinds"),
    [
        (rows("???++"), rows("--+++"), ["quote"]),
        (rows("???++"), rows("+++++"), []),
        (rows("??+++"), rows("--+++"), []),
        (rows("++"), rows("++") + as_kind("snippet", rows("--", "b")), ["snippet"]),
        (rows("++"), as_kind("link", rows("++")), ["quote"]),
    ],
    ids=["baseline hardly read", "no failure to excuse", "baseline mostly read", "new kind fails", "quotes are gone"],
)
def test_what_one_side_hardly_judged_is_not_compared(store, before, now, kinds):
    with store.views() as views:
        assert compare_with_baseline(views, before, now).not_compared == kinds


@pytest.mark.parametrize("page", ["a", "b"], ids=["paired", "unpaired"])
def test_the_least_rise_is_the_first_that_fails(store, page):
    def figure(more):
        return compare_with_baseline(views, rows(USUAL), rows("-" * (20 + more) + "+" * (80 - more), page)).figures[
            "quote"
        ]

    with store.views() as views:
        least = round(figure(0).least_rise * 100)
        assert (figure(least - 1).is_worse, figure(least).is_worse) == (False, True)
        assert compare_with_baseline(views, rows("++"), rows("--", page)).figures["quote"].least_rise is None


@pytest.mark.slow
def test_an_unchanged_product_seldom_fails(store):
    chance = random.Random(1)

    def log(page):
        marks = chance.choices("-+", [1, 9], k=200)
        return rows(marks[:100]) + rows(marks[100:], page)

    with store.views() as views:
        assert sum(compare_with_baseline(views, log("b"), log("c")).is_worse for _ in range(100)) <= 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ('\n{"url": "u", "quote": "q"}', "line 2: the row has no valid `verdict`"),
        ("{", "line 1: not JSON"),
    ],
)
def test_a_file_that_is_no_baseline_is_refused(tmp_path, text, message):
    (tmp_path / "old.jsonl").write_text(text)
    with pytest.raises(BadInputError, match=message):
        read_baseline(tmp_path / "old.jsonl")


def test_a_baseline_that_powershell_saved_reads_the_same(tmp_path):
    text = "".join(json.dumps(row) + "\r\n" for row in rows("+-"))
    for encoding in ("utf-8", "utf-16"):
        (tmp_path / encoding).write_bytes(text.encode(encoding))
    assert read_baseline(tmp_path / "utf-16") == read_baseline(tmp_path / "utf-8")
