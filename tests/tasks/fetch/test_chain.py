import pytest
from selectolax import lexbor
from yarl import URL

from citewatch.demo.articles import article
from citewatch.demo.web import Resource, Web
from citewatch.schemas.replies import Request
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.tasks.fetch.chain import Chain
from tests.support.fetching import fetch_many, fetch_one, outcome_of, redirect

GROUNDING = "http://vertexaisearch.cloud.google.com/grounding-api-redirect/abc"
SECRET = {"X-Token": "open sesame"}


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_redirects_are_followed_and_recorded(web, status):
    start = web.serve("http://a.test/x/1", redirect("../caf\udce9?q=%2F#top", status))
    web.serve("http://a.test/caf%E9", redirect("//b.test/end"))
    web.serve("http://b.test/end", "page")
    reply = fetch_one(web.fetch_settings(), start)
    assert (reply.url, reply.body) == (start, b"page")
    assert reply.redirects == ("http://a.test/caf%E9?q=%2F", "http://b.test/end")


@pytest.mark.parametrize(
    ("location", "failure"),
    [("/", "too_many_redirects"), ("file:///etc/passwd", "bad_url"), ("http://[", "bad_url")],
)
def test_a_redirect_that_leads_nowhere_is_a_failure(web, location, failure):
    assert fetch_one(web.fetch_settings(max_redirects=3), web.serve("/", redirect(location))).failure == failure
    assert len(web.page_visits) <= 4


def test_the_total_time_holds_across_hops(web):
    web.fallback = Resource(status=302, headers={"Location": "/"}, delay_s=0.1)
    settings = web.fetch_settings(total_timeout_s=0.3, robots=False, outage_sites=0)
    assert fetch_one(settings, web.url("/")).failure == "timeout"


@pytest.mark.parametrize("host", ["a.test", "127.0.0.1"])
def test_cookies_last_for_one_chain_and_stay_with_their_site(web, host):
    def gate(visit):
        if visit.headers.get("cookie") == "seen=a=b":
            return redirect("http://b.test/")
        return redirect("/gate", **{"Set-Cookie": "seen=a=b"})

    gate_url = web.serve(f"http://{host}:{web.port}/gate", gate)
    web.serve("http://b.test/", "page")
    replies = fetch_many(web.fetch_settings(per_site=1), [gate_url, gate_url + "?again"])
    assert [(reply.body, len(reply.redirects)) for reply in replies] == [(b"page", 2)] * 2
    assert not any("cookie" in visit.headers for visit in web.visits if visit.host == "b.test")


def test_a_sites_headers_never_follow_a_redirect_elsewhere(web):
    with Web() as other_port:
        web.serve("http://a.test/", redirect("http://www.a.test/"))
        web.serve("http://www.a.test/", redirect("http://b.test/"))
        web.serve("http://b.test/", redirect(other_port.serve("/", "page")))
        start = web.serve("/", redirect("http://a.test/"))
        reply = fetch_one(web.fetch_settings(site_headers={"a.test": SECRET}), start)
        assert reply.body == b"page"
        assert {visit.host for visit in web.visits if "x-token" in visit.headers} == {"a.test", "www.a.test"}

        start = web.serve("/", redirect(other_port.url("/")))
        assert fetch_one(web.fetch_settings(site_headers={"127.0.0.1": SECRET}), start).body == b"page"
        assert "x-token" in web.visits[-1].headers
        assert not any("x-token" in visit.headers for visit in other_port.visits)


def test_a_sites_headers_never_step_down_from_https():
    chain = Chain(FetchSettings(site_headers={"a.test": SECRET}), Request("http://a.test/"))
    assert [chain.headers_for(URL(f"{scheme}://a.test/")) for scheme in ("http", "https", "http")] == [
        SECRET,
        SECRET,
        {},
    ]


def test_a_sites_headers_are_not_archived_even_when_echoed(web):
    url = web.serve("http://a.test/", Resource(headers={**SECRET, "X-Debug": "got open sesame", "Set-Cookie": "a=b"}))
    settings = web.fetch_settings(site_headers={"a.test": SECRET})
    assert [name for name, _ in fetch_one(settings, url).headers] == ["content-type", "content-length"]
    assert "sesame" not in repr(settings) + settings.model_dump_json()


def test_a_providers_redirect_is_fetched_only_on_request(web):
    web.serve(GROUNDING, redirect(web.serve("http://a.test/", "page")))
    urls = [GROUNDING, web.serve("http://short.test/", redirect(GROUNDING))]
    here = {"*": f"127.0.0.1:{web.port}"}
    assert {outcome_of(reply) for reply in fetch_many(web.fetch_settings(resolve=here), urls)} == {"provider_redirect"}
    assert {visit.host for visit in web.visits} == {"short.test"}
    opted_in = web.fetch_settings(resolve=here, follow_provider_redirects=True)
    assert {reply.body for reply in fetch_many(opted_in, urls)} == {b"page"}


def test_opting_in_passes_the_redirect_hosts_robots_for_that_one_hop(web):
    host = "http://vertexaisearch.cloud.google.com"
    web.serve(f"{host}/robots.txt", Resource("User-agent: *\nDisallow: /"))
    web.serve("http://a.test/robots.txt", Resource("User-agent: *\nDisallow: /closed"))
    answers = {
        "open": redirect(web.serve("http://a.test/open", "page")),
        "closed": redirect(web.serve("http://a.test/closed", "page")),
        "own": redirect(web.serve(f"{host}/other", "page")),
        "notice": "This is not the publisher's page.",
    }
    urls = [web.serve(f"{host}/grounding-api-redirect/{name}", answer) for name, answer in answers.items()]
    settings = web.fetch_settings(resolve={"*": f"127.0.0.1:{web.port}"}, follow_provider_redirects=True, robots=True)
    assert {reply.url.rpartition("/")[2]: reply.failure for reply in fetch_many(settings, urls)} == {
        "open": None,
        "closed": "robots_disallowed",
        "own": "robots_disallowed",
        "notice": "provider_redirect",
    }
    assert not web.visits_to("http://a.test/closed")


def meta(content):
    return f'<meta http-equiv="refresh" content="{content}">'


REFRESHES = {
    "at once": (meta("0; url=/new"), True),
    "after a second": ("<META CONTENT=\"1;URL='/new'\" HTTP-EQUIV=Refresh><p>Moved.", True),
    "bare address": (meta("0.5, /new"), True),
    "as a header": (Resource("Moved", headers={"Refresh": "0;url=/new"}), True),
    "slow": (meta("2; url=/new"), False),
    "a reload": (meta("0"), False),
    "to itself": (meta("0; url=/old#top"), False),
    "to an app": (meta("0; url=app://open"), False),
    "in a comment": (f"<!-- {meta('0; url=/new')} -->", False),
    "in noscript": (f"<head><noscript><img src=x>{meta('0; url=/new')}</noscript></head>", False),
    "in a script": (f"<script>write('{meta('0; url=/new')}')</script>", False),
    "on an article": (article(meta("0; url=/new")), False),
    "in plain text": (Resource(meta("0; url=/new"), headers={"Content-Type": "text/plain"}), False),
    "on an error": (Resource(meta("0; url=/new"), 404), False),
}


@pytest.mark.parametrize(("page", "followed"), REFRESHES.values(), ids=REFRESHES)
def test_a_refresh_counts_only_on_a_page_that_forwards(web, page, followed):
    new = web.serve("/new", "page")
    reply = fetch_one(web.fetch_settings(), web.serve("/old", page))
    assert (reply.redirects, reply.failure) == ((new,) if followed else (), None)


def test_looking_for_a_refresh_copies_no_open_tag_into_later_paragraphs(web, monkeypatch):
    """That search runs outside the reader processes, and such copies can fill any memory."""
    trees, parse = [], lexbor.LexborHTMLParser
    monkeypatch.setattr(lexbor, "LexborHTMLParser", lambda html: trees.append(parse(html)) or trees[-1])
    names = "a b big code em font i nobr s small strike strong tt u"
    page = meta("9") + "<p>" + "".join(f"<{name} id={name}>" for name in names.upper().split()) + "<p>x" * 20
    fetch_one(web.fetch_settings(), web.serve("/", page))
    assert [len(tree.css("[id]")) for tree in trees] == [14]
