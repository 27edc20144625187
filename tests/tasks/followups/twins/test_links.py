import pytest

from citewatch.demo.web import Resource
from citewatch.schemas.replies import Purpose
from citewatch.schemas.tables import TWIN_SEARCHES
from citewatch.tasks.followups.twins.search import find_twins
from citewatch.warehouse.verify import verify
from tests.support.pasts import WITH_QUOTE, WITHOUT_QUOTE, past_night
from tests.support.stores import query, settings_for

# By site: the page's link, and where the quote is found by default and when other sites are allowed.
CASES = {
    "canonical": ("canonical", "http://www.canonical.test/full", True, True),
    "amp": ("amphtml", "http://amp.test/amp", True, True),
    "paged": ("next", "http://paged.test/?page=2", True, True),
    "syndicated": ("canonical", "http://elsewhere.test/original", False, True),
    "redirected": ("canonical", "http://redirected.test/away", False, True),
    "blocked": ("amphtml", "http://blocked.test/403", False, False),
    "itself": ("canonical", "http://ITSELF.test:80/./", False, False),
}


def linking(relation, link):
    return WITHOUT_QUOTE.replace("</head>", f'<link rel="{relation}" href="{link}"></head>')


@pytest.fixture
def web(web):
    web.fallback = lambda visit: Resource("", 404) if visit.path == "/robots.txt" else Resource(WITH_QUOTE)
    web.serve("http://redirected.test/away", Resource(status=302, headers={"Location": "http://elsewhere.test/"}))
    web.serve("http://blocked.test/403", Resource(WITH_QUOTE, 403))
    return web


@pytest.mark.parametrize("other_sites", [False, True])
def test_links_are_followed_on_the_pages_own_site_unless_others_are_allowed(store, web, other_sites):
    past_night(store, {f"http://{site}.test/": linking(*case[:2]) for site, case in CASES.items()})
    figures = query(store, "FROM counts ORDER BY ALL"), query(store, "FROM drift ORDER BY ALL")
    find_twins(store, settings_for(store, web, twins={"other_sites": other_sites}), 1)
    assert dict(query(store, "SELECT site, found_at FROM judgements")) == {
        f"{site}.test": case[1] if case[2 + other_sites] else None for site, case in CASES.items()
    }
    hosts = {visit.host for visit in web.visits}
    assert ("elsewhere.test" in hosts, "itself.test" in hosts) == (other_sites, False)
    assert query(store, "SELECT count(*) FROM fetches WHERE purpose = ?", Purpose.TWIN.value) == [(5 + other_sites,)]
    assert figures == (query(store, "FROM counts ORDER BY ALL"), query(store, "FROM drift ORDER BY ALL"))
    assert verify(store).problems == []


def test_no_link_is_fetched_for_a_quote_that_was_found_or_if_it_is_cited_or_turned_off(store, web):
    past_night(store, {"http://a.test/": linking("next", "/2"), "http://a.test/2": 404})
    past_night(store, {"http://b.test/": linking("next", "/2"), "http://c.test/": WITH_QUOTE})
    past_night(store, {"http://d.test/": linking("next", "/2")})
    for sample in (1, 2, 3):
        find_twins(store, settings_for(store, web, twins={"follow_links": sample < 3}), sample)
    assert web.visits == []


def test_an_interrupted_search_does_not_fetch_a_link_again(store, web):
    past_night(store, {f"http://a.test/{n}": linking("canonical", "/full") for n in range(2)})
    settings = settings_for(store, web)
    find_twins(store, settings, 1)
    store.commit("undo", remove=[file.path for file in store.snapshot().files_of(TWIN_SEARCHES.name)])
    find_twins(store, settings, 1)
    assert len(web.page_visits) == 1
    assert query(store, "SELECT found_at, how FROM twins") == [("http://a.test/full", "link")] * 2
