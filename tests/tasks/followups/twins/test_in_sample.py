import pytest

from citewatch.demo.articles import article
from citewatch.tasks.followups.twins.candidates import propose
from citewatch.tasks.followups.twins.search import find_twins
from citewatch.tasks.ingest.freeze import freeze
from tests.support.pasts import QUOTE, WITHOUT_QUOTE, job, reply
from tests.support.stores import DAY, log_row, query, record, settings_for

RUSSIAN = "Паром будет ходить два раза в час с первого мая, если позволит погода."
CHINESE = "渡轮将从五月一日起每小时开行两班，前提是天气条件允许，并且码头的维修工程按时完成。"
SAME_LANGUAGE = {
    RUSSIAN: "<p>Вчера вечером совет обсудил новые цены на билеты для жителей острова.",
    CHINESE: "<p>委员会昨天晚上讨论了岛上居民的新票价问题。",
}
LONG = "Seven pilots told the inquiry that the northern channel had silted up badly, and nobody had dredged it since."

# A quote, what another page says, and the outcome there; None where that page is no twin.
CASES = [
    (QUOTE, QUOTE, "verbatim"),
    ("“It’s the council’s own fault,” said the owner of the Café Rosé – twice.", None, "verbatim"),
    (
        "Tickets for **the night boat** go on sale at the pier head every Monday",
        "TICKETS FOR THE NIGHT BOAT GO ON SALE AT THE PIER HEAD EVERY MONDAY",
        "reformatted",
    ),
    (
        "The fleet's five officers filed the first official findings in the afternoon",
        "The ﬂeet's ﬁve oﬃcers ﬁled the ﬁrst oﬃcial ﬁndings in the afternoon",
        "verbatim",
    ),
    (
        "Gulls have nested on the customs house roof for longer than anybody can remember",
        "Gulls have nested on the customs</p><p>house roof for longer than anybody can remember",
        "verbatim",
    ),
    ("Seven pilots told the inquiry ... and nobody had dredged it since.", LONG, "elided"),
    (
        "The keeper retired in the autumn and moved inland to live with her sister",
        'The keeper retired in the autumn<sup><a href="#n">12</a></sup> and moved inland to live with her sister',
        "split",
    ),
    (RUSSIAN, RUSSIAN.upper(), "reformatted"),
    (CHINESE, CHINESE, "verbatim"),
    (
        "Repairs to the swing bridge will cost 42 million pounds over the next ten years",
        "Repairs to the swing bridge will cost 4.2 million pounds over the next ten years",
        None,
    ),
    (
        "Inspectors found that the old slipway is safe for boats of every size and weight",
        "Inspectors found that the old slipway is not safe for boats of every size and weight",
        None,
    ),
    ("Nobody anywhere has ever written this particular sentence about orange submarines", "Something else.", None),
]


def search(store, pages, **changes):
    """`pages` has the HTML or status of each URL, and the quote that cites it."""
    settings = settings_for(store, **changes)
    freeze(store, [log_row(url, quote) for url, (_, quote) in pages.items()], DAY)
    record(store, settings, [job(reply(url, page), [quote]) for url, (page, quote) in pages.items()])
    find_twins(store, settings, 1)
    return {url: tuple(twin) for url, *twin in query(store, "SELECT url, found_at, verdict FROM judgements")}


def test_the_judge_decides_what_is_a_twin_and_the_verdict_stays(store):
    pages = {}
    for n, (quote, text, _) in enumerate(CASES):
        plain = quote.translate(str.maketrans("“”’–", '""\'-'))
        pages[f"http://cited.test/{n}"] = WITHOUT_QUOTE + SAME_LANGUAGE.get(quote, ""), quote
        pages[f"http://other.test/{n}"] = article(text or plain), None
    found = search(store, pages)
    assert [found[f"http://cited.test/{n}"] for n in range(len(CASES))] == [
        (outcome and f"http://other.test/{n}", "not_on_page") for n, (*_, outcome) in enumerate(CASES)
    ]
    outcomes = dict(query(store, "SELECT quote, outcome FROM twins JOIN citations USING (citation_id)"))
    assert outcomes == {quote: outcome for quote, _, outcome in CASES if outcome}


HANGING_READER = """
import time
from citewatch.tasks.read import page

read_page = page.read_page

def read_or_hang(reply, settings):
    return time.sleep(600) if "other" in reply.url and not reply.failure else read_page(reply, settings)

page.read_page = read_or_hang
"""


@pytest.mark.slow
def test_a_page_that_hangs_when_it_is_read_again_is_no_twin(store, tmp_path, monkeypatch):
    quote, text, _ = next(case for case in CASES if case[2] == "split")
    pages = {"http://a.test/": (WITHOUT_QUOTE, quote), "http://other.test/": (article(text), None)}
    search(store, pages, twins={"search_sample": False, "follow_links": False})
    (tmp_path / "sitecustomize.py").write_text(HANGING_READER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    find_twins(store, settings_for(store, read={"deadline_s": 2}), 1)
    assert query(store, "SELECT found_at FROM twin_searches") == [(None,)]


def test_an_unreadable_page_is_no_twin(store):
    pages = {"http://a.test/": (WITHOUT_QUOTE, QUOTE), "http://stub.test/": (f"<p>{QUOTE}</p>", QUOTE)}
    assert search(store, pages) == {"http://a.test/": (None, "not_on_page"), "http://stub.test/": (None, "unreadable")}


def test_a_page_that_is_rightly_cited_for_the_quote_is_its_twin(store):
    pages = {"http://a.test/": (WITHOUT_QUOTE, QUOTE), "http://b.test/": (article(QUOTE), QUOTE)}
    assert search(store, pages) == {
        "http://a.test/": ("http://b.test/", "not_on_page"),
        "http://b.test/": (None, "on_page"),
    }


def test_near_copies_do_not_hide_the_one_page_that_has_the_quote(store):
    filler = [f"Paragraph {n} of the agency's report, which every paper printed." for n in range(30)]
    numbered = "The harbour board counted {} boats in the outer basin on the morning of the regatta."
    pages = {f"http://copy.test/{n}": (article(*filler, numbered.format(n)), None) for n in range(100, 140)}
    pages["http://copy.test/100"] = pages["http://copy.test/100"][0], numbered.format(133)
    assert search(store, pages)["http://copy.test/100"] == ("http://copy.test/133", "not_on_page")


def test_a_second_search_changes_nothing(store):
    search(store, {"http://a.test/": (WITHOUT_QUOTE, QUOTE), "http://b.test/": (article(QUOTE), None)})
    commits = store.snapshot().number
    find_twins(store, settings_for(store), 1)
    assert (store.snapshot().number, query(store, "SELECT how FROM twins")) == (commits, [("sample",)])


def test_the_search_can_be_turned_off(store):
    pages = {"http://a.test/": (WITHOUT_QUOTE, QUOTE), "http://b.test/": (article(QUOTE), None)}
    assert search(store, pages, twins={"search_sample": False})["http://a.test/"] == (None, "not_on_page")


def test_a_stock_phrase_does_not_have_every_page_tried():
    def candidates(false_leads):
        texts = [(f"lead {n}", f"{QUOTE[:25]}, says report {n}.".encode()) for n in range(false_leads)]
        return list(propose({"cited": [QUOTE]}, [*texts, ("twin", QUOTE.encode())]))

    assert (candidates(20), candidates(200)) == (["twin"], [])
