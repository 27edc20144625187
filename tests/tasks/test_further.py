"""Documents that are more than one reply, through the night's own steps."""

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.tasks.followups.rejudge import judge_again
from tests.support.fetching import in_turn
from tests.support.pages import INVENTED, TRUE
from tests.support.pasts import later
from tests.support.pdfs import lines, pdf
from tests.support.stores import files_with, log_row, night_result, query, settings_for, write_log

URL, TWO, THREE = (f"http://news.test/story{page}" for page in ("", "?page=2", "?page=3"))
INNER, PAPER = "http://news.test/inner.html", "http://news.test/paper.pdf"
ENDING = "The harbour master expects the dredging to be finished before the herring season."
BEGINNING = "Fishermen on the north quay have heard such promises in each of the last five years."
FRAMESET = '<frameset cols="20%,*"><frame src="menu.html"><frame name="main" src="{}"></frameset>'
SUMMARY = "We measure how evening crossings change the number of people who commute by ferry."
ABSTRACT = f'<meta name="citation_pdf_url" content="{PAPER}"><title>Ferries</title><h1>Ferries</h1><p>{SUMMARY}'
PDF = Resource(pdf([lines(TRUE, *(f"{'A' * n} tides were measured at the mouth of the river." for n in range(5, 25)))]))
DOWN = Resource("Back soon", 503)


def page(number, *paragraphs, following=None):
    """One page of an article. Its pager and its headline differ from those of the other pages."""
    filler = [
        f"Witness {number}{n} spoke at great length about the cranes, piles and the tides that year, and was thanked."
        for n in range(10)
    ]
    body = [*paragraphs[:1], *filler, *paragraphs[1:]]
    pager = f'<div>Page {number} of 3 <a href="{following}">Next</a></div>' if following else ""
    title = f"Harbour road to be rebuilt after the storms of last winter, page {number}"
    return article(*body, title=title, pad=False).replace("</article>", f"</article>{pager}")


PAGED = {
    URL: page(1, "It began in the spring.", ENDING, following=TWO),
    TWO: page(2, BEGINNING, following=THREE),
    THREE: page(3, TRUE),
}
FRAMED = {URL: FRAMESET.format(INNER), INNER: article(TRUE)}


@pytest.fixture
def run(store, web):
    def run_night(pages, quotes=(), days=0, **changes):
        for url, answer in pages.items():
            web.serve(url, answer)
        settings = settings_for(store, fetch=web.fetch_settings(retries=0), **changes)
        return night_result(store, settings, [log_row(URL, quote, later(days)) for quote in quotes], later(days))

    return run_night


CASES = {
    "on the third page": (PAGED, TRUE, "on_page/verbatim", 3),
    "on the first page": (PAGED, ENDING, "on_page/verbatim", 1),
    "on no page": (PAGED, INVENTED, "not_on_page/missing", 3),
    "changed on a later page": (PAGED, TRUE.replace("two", "ten"), "not_on_page/altered", 3),
    "over the break": (PAGED, f"{ENDING} {BEGINNING}", "on_page/verbatim", 2),
    "over a note at the break": (
        PAGED | {URL: page(1, "It began.", ENDING, "Continued on the next page.", following=TWO)},
        f"{ENDING} {BEGINNING}",
        "on_page/verbatim",
        2,
    ),
    "over a sentence at the break": (
        PAGED | {URL: page(1, "It began.", ENDING, "That is not so.", following=TWO)},
        f"{ENDING} {BEGINNING}",
        "not_on_page",
        3,
    ),
    "over the break, backwards": (PAGED, f"{BEGINNING} {ENDING}", "not_on_page", 3),
    "next page down": (PAGED | {TWO: DOWN}, TRUE, "not_on_page/missing", 2),
    "in a frame": (FRAMED, TRUE, "on_page/verbatim", 2),
    "not in the frame": (FRAMED, INVENTED, "not_on_page/missing", 2),
    "frame refused": (FRAMED | {INNER: Resource(article(TRUE), 403)}, TRUE, "unreadable/http_403", 2),
    "frame on another site": ({URL: FRAMESET.format("http://other.test/a")}, TRUE, "unreadable/wrapper", 1),
    "frame sent to another site": (
        FRAMED | {INNER: Resource(status=302, headers={"Location": "http://other.test/a"})},
        TRUE,
        "unreadable/off_site",
        2,
    ),
    "frames in a circle": (FRAMED | {INNER: FRAMESET.format(URL)}, TRUE, "unreadable/wrapper", 2),
    "script sends to the front page": (
        {URL: "<script>location.href='/'</script>", "http://news.test/": article("Welcome.")},
        TRUE,
        "unreadable/soft_404",
        2,
    ),
    "in the abstract's PDF": ({URL: ABSTRACT, PAPER: PDF}, TRUE, "on_page/verbatim", 2),
    "in the abstract": ({URL: ABSTRACT, PAPER: PDF}, SUMMARY, "on_page/verbatim", 2),
    "in the abstract, with no PDF": ({URL: ABSTRACT}, SUMMARY, "unreadable/wrapper", 2),
}


@pytest.mark.parametrize(("pages", "quote", "expected", "requests"), CASES.values(), ids=CASES)
def test_check_and_the_inline_checker_judge_the_whole_document(web, pages, quote, expected, requests):
    for url, answer in pages.items():
        web.serve(url, answer)
    fetch = web.fetch_settings(retries=0).model_dump(exclude_unset=True)

    (checked,) = citewatch.check(url=URL, quote=quote, fetch=fetch).judgements

    assert f"{checked.verdict}/{checked.outcome}".startswith(expected)
    assert [visit.host for visit in web.page_visits] == ["news.test"] * requests
    with citewatch.Checker(fetch=fetch) as checker:
        (inline,) = checker.check([{"url": URL, "quote": quote}], deadline_s=60)
    assert (inline.outcome, inline.passage_link) == (checked.outcome, checked.passage_link)


def test_further_fetches_are_archived_and_give_the_same_verdicts_offline(store, web, run):
    result = run(PAGED, [TRUE, ENDING, INVENTED])
    assert (result.not_on_page_rate.count, result.not_on_page_rate.of, result.found_elsewhere) == (1, 3, 0)
    fetches = query(store, "SELECT url, purpose, via FROM fetches ORDER BY fetched_at")
    assert fetches == [(URL, "first", None), (TWO, "further", "next_page"), (THREE, "further", "next_page")]
    evidence = "SELECT quote, outcome, passage_link, page_sha256 FROM judgements ORDER BY ALL"
    before, visits = query(store, evidence), len(web.visits)
    assert [link.partition("#")[0] for quote, _, link, _ in before if quote == TRUE] == [THREE]

    settings = settings_for(store, read={"min_page_chars": 800})
    assert citewatch.rejudge(config=settings).judge_version.endswith("floor800")

    assert query(store, "SELECT count(*) FROM all_judgements") == [(6,)]
    assert (query(store, evidence), len(web.visits)) == (before, visits)
    assert citewatch.verify(config=settings).problems == []


@pytest.mark.parametrize("erased", [URL, THREE])
def test_erasing_one_part_erases_the_document_and_keeps_its_verdicts(store, run, erased):
    run(PAGED, [TRUE.replace("Monday in May.", "Monday")])
    citewatch.prune(erase_urls=[erased], config=settings_for(store, archive={"grace_s": 0}))
    assert files_with("Monday in May", store.folder.location) == []
    assert judge_again(store, settings_for(store, read={"min_page_chars": 800})) == (0, 1, 0)


def test_a_document_that_was_down_behind_its_shell_gets_a_second_try(store, web, run, tmp_path):
    assert run(FRAMED | {INNER: in_turn(DOWN, Resource(article(TRUE)))}, [TRUE]).outcomes == {"verbatim": 1}
    web.serve(INNER, in_turn(DOWN, Resource(article(TRUE))))
    log = write_log(tmp_path / "log.jsonl", [(URL, TRUE)])
    checked = citewatch.check(log, config=settings_for(store, fetch=web.fetch_settings(retries=0)))
    assert checked.outcomes == {"verbatim": 1}


@pytest.mark.parametrize(
    ("third_page", "history", "pairs"),
    [(PAGED[THREE], "held", 1), (DOWN, "held", 0), (page(3, "Nothing was decided."), "removed", 1)],
    ids=["still there", "out of reach", "taken out"],
)
def test_a_recheck_calls_a_quote_removed_only_if_it_read_every_page(store, run, third_page, history, pairs):
    run(PAGED | {URL: Resource(PAGED[URL], headers={"ETag": '"same"'})}, [TRUE])
    run({THREE: third_page}, days=1, recheck={"budget_urls": 5})
    assert query(store, "SELECT history FROM drift") == [(history,)]
    with store.views() as views:
        views.execute("reports/drift/find_pairs")
        assert views.ask("SELECT count(later_verdict) FROM pairs").fetchall() == [(pairs,)]
