"""A figure does not depend on how the log's rows were divided among runs."""

from itertools import pairwise
from random import Random

import pytest

from citewatch.cli.run_text import result_lines
from citewatch.demo.articles import article
from citewatch.schemas.verdicts import Kind
from citewatch.tasks.followups.first_fetch import fetch_and_judge
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.ingest.pending import SNIPPETS_QUOTED
from citewatch.warehouse.store import Store
from citewatch.warehouse.verify import verify
from tests.support.pages import INVENTED, TRUE, mixed_pairs, story
from tests.support.pasts import later
from tests.support.stores import close_sample, log_row, night_result, query, settings_for

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights

BY_DAY = "SELECT day, kind, verdict, sum(citations) FROM tallies GROUP BY ALL ORDER BY ALL"


def test_one_run_that_reads_a_week_counts_a_quote_on_each_of_its_days(store, web):
    rows = [log_row(story(web, "http://news.test/"), INVENTED, later(days)) for days in range(7)]
    assert night_result(store, settings_for(store, web), rows, later(7)).citations == 7
    assert query(store, BY_DAY) == [(later(days), "quote", "not_on_page", 1) for days in range(7)]
    assert len(web.page_visits) == 1


@pytest.mark.parametrize("is_killed", [False, True], ids=["calm", "killed"])
def test_a_snippet_that_a_later_run_logs_as_a_quote_is_judged_and_counted_as_one(store, web, is_killed):
    first = "The harbour office opens an hour earlier on weekdays from this spring."
    url, settings = web.serve("http://news.test/", article(first, TRUE)), settings_for(store, web)
    out_of_order = f"{TRUE} ... {first}"  # which a snippet may be, and a quote may not
    snippets = [log_row(url, text, kind=Kind.SNIPPET) for text in (out_of_order, TRUE)]
    assert night_result(store, settings, snippets).verdicts["on_page"] == 2
    quoted = [log_row(url, out_of_order)]
    if is_killed:
        freeze(store, quoted, later(1))

    result = night_result(store, settings, [] if is_killed else quoted, later(1))

    assert query(store, BY_DAY) == [(later(0), "quote", "not_on_page", 1), (later(0), "snippet", "on_page", 1)]
    assert "changed earlier rates: 2026-08-01 from 0.00% to 100.00%" in "".join(result_lines(result))
    assert (len(web.page_visits), verify(store).problems) == (1, [])
    assert SNIPPETS_QUOTED.read(store.snapshot().cursors) == []


@pytest.mark.parametrize("seed", range(3))
def test_rows_cut_into_runs_in_any_way_give_the_same_citations_and_daily_figures(web, tmp_path, seed):
    chance, pairs = Random(seed), [*mixed_pairs(web), ("http://news.test/story", None)]
    rows = [log_row(*chance.choice(pairs), later(chance.randrange(4)), ref=chance.choice("abc")) for _ in range(30)]

    def figures(name, runs):
        store = Store(tmp_path / name)
        for number, some in enumerate(runs):
            if sample := freeze(store, some, later(4 + number // 2)).sample:
                fetch_and_judge(store, settings_for(store, web), sample)
                close_sample(store, sample)
        return query(store, "SELECT citation_id FROM citations ORDER BY ALL"), query(store, BY_DAY)

    shuffled, cuts = chance.sample(rows, len(rows)), sorted(chance.sample(range(1, len(rows)), 1 + seed))
    overlapping = [shuffled[max(0, start - 2) : end] for start, end in pairwise([0, *cuts, len(rows)])]
    citations, by_day = figures("whole", [rows])
    assert len(citations) == len({(row.url, row.quote, row.cited_at) for row in rows})
    assert figures("cut", overlapping) == (citations, by_day)
