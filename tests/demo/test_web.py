from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.schemas.settings import ReadSettings
from citewatch.tasks.read.page import read_page
from tests.support.fetching import fetch_many, fetch_one


def test_pages_go_by_host_and_path_and_can_be_changed(web):
    settings = web.fetch_settings(robots=False)
    urls = [web.serve("http://a.test/x", "a"), web.serve("http://b.test/x", "b"), web.serve("/x", "by address")]
    assert [fetch_one(settings, url).body for url in urls] == [b"a", b"b", b"by address"]
    web.serve(urls[0], Resource(status=410))
    web.remove(urls[1])
    assert [fetch_one(settings, url).status for url in urls] == [410, 404, 200]
    assert len(web.visits_to(urls[0])) == 2


def test_the_web_sees_a_client_that_is_not_polite(web):
    web.fallback = Resource(delay_s=0.5)
    fetch_many(web.fetch_settings(per_site=5, robots=False), [f"http://h{n}.a.test/" for n in range(5)])
    assert web.most_at_once["a.test"] > 2


def test_an_article_is_readable_around_a_single_line(web):
    page = read_page(fetch_one(web.fetch_settings(), web.serve("/", article("One <b>short</b> line."))), ReadSettings())
    assert page.unreadable is None
    assert "One short line." in page.visible.text
