"""The second look, in a real Chromium."""

import socket
from datetime import UTC, datetime

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings import Settings
from citewatch.setup.checkups import checkups
from citewatch.tasks import further
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.browser.program import why_no_browser
from citewatch.tasks.fetch.browser.rendering import Renderer
from tests.support.pages import INVENTED, TRUE
from tests.support.pasts import HTML, later
from tests.support.stores import log_row, night_result, query, settings_for, write_log

pytestmark = pytest.mark.slow

SCRIPT = {"Content-Type": "text/javascript"}
LOAD = "<script>fetch('{}').then(r => r.text()).then(t => document.querySelector('#app').innerHTML = t)</script>"
SHELL = "<title>News</title><noscript>Please enable JavaScript.</noscript><div id=app></div>"
WITH_COMMENTS = article("It rained.") + "<div id=app></div>"

# Every way that we know for a page to reach TARGET, or to send a datagram to UDP.
REACHING_OUT = """<p>Opened</p>
<link rel=preconnect href="http://TARGET"><link rel=dns-prefetch href="http://TARGET">
<link rel=prefetch href="http://TARGET/prefetch"><link rel=stylesheet href="http://TARGET/style">
<script type=speculationrules>
{"prefetch": [{"urls": ["http://TARGET/rule"]}], "prerender": [{"urls": ["http://TARGET/prerender"]}]}</script>
<img src="http://TARGET/image"><iframe src="http://TARGET/frame"></iframe><script src="http://TARGET/script"></script>
<script>
const inWorker = URL.createObjectURL(new Blob(["fetch('http://TARGET/worker'); new WebSocket('ws://TARGET/worker')"]));
const ways = [
    () => fetch("http://TARGET/fetch"),
    () => fetch("/onward"),
    () => navigator.sendBeacon("http://TARGET/beacon"),
    () => new WebSocket("ws://TARGET/socket"),
    () => new EventSource("http://TARGET/events"),
    () => new Worker(inWorker),
    () => new SharedWorker(inWorker),
    () => navigator.serviceWorker.register("/worker.js"),
    () => new WebTransport("https://UDP/"),
    () => window.open("http://TARGET/window"),
    () => {
        const turn = {urls: ["turn:TARGET?transport=tcp", "turn:UDP"], username: "a", credential: "b"};
        window.call = new RTCPeerConnection({iceServers: [{urls: "stun:UDP"}, turn]});
        call.createDataChannel("a");
        call.setLocalDescription();
    },
    () => setTimeout(() => location.href = "http://TARGET/away", 500),
];
ways.forEach(way => { try { way() } catch {} });
let ticks = 0;  // new text keeps the page open for as long as the ways need
const clock = setInterval(() => ++ticks < 15 ? document.body.append(".") : clearInterval(clock), 200);
document.body.append("Tried " + ways.length);
</script>"""


@pytest.fixture(autouse=True)
def with_browser(monkeypatch):
    monkeypatch.delenv("CITEWATCH_BROWSER")
    monkeypatch.setattr(further, "why_no_browser", why_no_browser)


def render(settings, url, html):
    async def rendered():
        async with Renderer(settings) as renderer:
            return await renderer.render(url, Reply(url, datetime.now(UTC), 200, HTML, html.encode()))

    return run_to_end(rendered())


@pytest.mark.parametrize("is_private", [False, True], ids=["public page", "private page"])
def test_a_script_cannot_reach_a_server_that_the_guard_refuses(web, is_private):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        target, udp = (f"127.0.0.1:{each.getsockname()[1]}" for each in (server, datagrams))
        web.serve("/onward", Resource(status=302, headers={"Location": f"http://{target}/redirected"}))
        web.serve("/worker.js", Resource(f"fetch('http://{target}/service')", headers=SCRIPT))
        settings = Settings(fetch=web.fetch_settings(allow_private=is_private))

        rendered = render(settings, web.url("/page"), REACHING_OUT.replace("TARGET", target).replace("UDP", udp))

        assert b"Tried 12....." in rendered.body
        assert {visit.path for visit in web.page_visits} == ({"/onward"} if is_private else set())
        for listener, take in ((server, server.accept), (datagrams, lambda: datagrams.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()


def test_a_page_loads_only_text_from_its_own_host_and_obeys_robots(web):
    web.serve("http://news.test/robots.txt", Resource("User-agent: *\nDisallow: /closed"))
    web.serve("http://news.test/app.js", Resource("document.write('From ' + 'the script')", headers=SCRIPT))
    html = """<script src=/app.js></script><script src=/closed.js></script><script src=//cdn.test/a.js></script>
        <img src=/a.png><video src=/a.mp4></video><style>@font-face{font-family:a;src:url(/a.woff)}*{font-family:a}
        </style><script>fetch('/vote', {method: 'POST'})</script>"""

    rendered = render(Settings(fetch=web.fetch_settings()), "http://news.test/page", html)

    assert b"From the script" in rendered.body
    assert "closed.js" in rendered.detail
    assert [(visit.host, visit.path) for visit in web.visits] == [
        ("news.test", "/robots.txt"),
        ("news.test", "/app.js"),
    ]


def test_a_night_looks_twice_and_what_it_saw_holds_without_a_browser(store, web):
    web.serve("http://news.test/comments", Resource(f"<p>{TRUE}"))
    web.serve("http://news.test/text", article(TRUE))
    web.serve("http://news.test/down", Resource(status=503))
    cases = {
        "comments": (WITH_COMMENTS + LOAD.format("/comments"), TRUE, "verbatim"),
        "invented": (WITH_COMMENTS + LOAD.format("/comments"), INVENTED, "missing"),
        "wiped": (article(TRUE) + "<script>document.body.innerHTML = ''</script>", TRUE, "verbatim"),
        "app": (SHELL + LOAD.format("/text"), TRUE, "verbatim"),
        "route#/docs/ferries": (SHELL + LOAD.format("/text"), TRUE, "verbatim"),
        "app-invented": (SHELL + LOAD.format("/text"), INVENTED, "missing"),
        "app-down": (SHELL + LOAD.format("/down"), TRUE, "needs_script"),
        "stuck": (article("It rained.") + "<script>for (;;);</script>", TRUE, "missing"),
    }
    urls = {name: web.serve(f"http://news.test/page/{name}", html) for name, (html, _, _) in cases.items()}
    settings = settings_for(store, web, browser={"deadline_s": 15})
    expected = {urls[name]: outcome for name, (_, _, outcome) in cases.items()}

    result = night_result(store, settings, [log_row(urls[name], quote) for name, (_, quote, _) in cases.items()])

    assert dict(query(store, "SELECT url, outcome FROM judgements")) == expected
    assert result.without_second_look == 1
    assert query(store, "SELECT count(*) FROM fetches WHERE origin = 'browser'") == [(7,)]
    assert len(web.visits_to(urls["app"])) == 1

    off = settings_for(store, web, browser={"enabled": False}, read={"min_page_chars": 800}, recheck={"budget_urls": 9})
    citewatch.rejudge(config=off)
    assert dict(query(store, "SELECT url, outcome FROM judgements WHERE judge_version LIKE '%800'")) == expected
    night_result(store, off, [], later(1))
    assert query(
        store,
        "SELECT outcome FROM checks JOIN citations USING (citation_id) WHERE url = ? ORDER BY fetched_at",
        urls["comments"],
    ) == [("verbatim",), ("missing",)]
    assert query(store, "SELECT url FROM drift WHERE history = 'removed'") == []
    assert citewatch.verify(config=off).problems == []


def test_the_budget_goes_to_the_same_pages_in_any_order_and_the_rest_are_counted(web, tmp_path):
    web.serve("http://news.test/comments", Resource(f"<p>{TRUE}"))
    pairs = [(web.serve(f"http://news.test/{n}", WITH_COMMENTS + LOAD.format("/comments")), TRUE) for n in range(6)]
    found = []
    for per_site in (1, 6):
        settings = Settings(fetch=web.fetch_settings(per_site=per_site), browser={"budget_pages": 2})
        result = citewatch.check(write_log(tmp_path / "log.jsonl", pairs), config=settings)
        assert (result.outcomes, result.without_second_look) == ({"verbatim": 2, "missing": 4}, 4)
        found.append({each.url for each in result.judgements if each.verdict == "on_page"})
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("browser", "is_fine", "words"),
    [
        ({}, True, "on: "),
        ({"enabled": False}, True, "off, since the settings"),
        ({"program": "false"}, False, "failed"),
    ],
)
def test_doctor_says_whether_the_browser_is_on(store, browser, is_fine, words):
    results = checkups(settings_for(store, browser=browser), send_test_alert=False)
    (found,) = [each for each in results if each.subject == "browser"]
    assert (found.passed, words in found.message) == (is_fine, True)
