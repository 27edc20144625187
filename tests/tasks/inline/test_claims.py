import socket

import citewatch
from citewatch.demo.web import Resource
from tests.support.pages import TRUE, story

FARES = "Season tickets fall to 415 crowns."
BOTH = "The ferry company adds evening crossings, and season tickets fall to 415 crowns."


def test_claims_are_judged_alone_or_with_the_pages_that_share_them(web):
    ferry, fares = story(web, "http://a.test/ferry"), story(web, "http://b.test/fares", FARES)
    blocked = web.serve("http://c.test/", Resource("Forbidden", 403))
    cases = [
        ({"url": ferry, "claim": "Evening crossings are being added."}, "likely_supported"),
        ({"url": ferry, "claim": BOTH, "quote": TRUE}, "needs_review"),
        ({"url": ferry, "claim": BOTH, "ref": "a"}, "likely_supported"),
        ({"url": fares, "claim": BOTH, "ref": "a"}, "likely_supported"),
        ({"url": ferry, "claim": BOTH, "ref": "b"}, "other_page_unreadable"),
        ({"url": blocked, "claim": BOTH, "ref": "b"}, "unreadable"),
        ({"url": ferry, "quote": TRUE}, None),
    ]
    with citewatch.Checker(deadline_s=120, config=citewatch.Settings(fetch=web.fetch_settings())) as checker:
        judgements = checker.check([item for item, _ in cases])
    assert [each.support or each.support_reason for each in judgements] == [expected for _, expected in cases]
    assert (judgements[0].support_passage, judgements[1].display) == (TRUE, "verified")


def test_slow_judge_leaves_the_quote_its_verdict(web):
    item = {"url": story(web, "http://a.test/ferry"), "quote": TRUE}
    with socket.create_server(("127.0.0.1", 0)) as silent:
        support = {"judge": "llm", "model": "tiny", "url": f"http://127.0.0.1:{silent.getsockname()[1]}", "retries": 0}
        with citewatch.Checker(config=citewatch.Settings(fetch=web.fetch_settings(), support=support)) as checker:
            checker.check(item, deadline_s=120)
            (judgement,) = checker.check(item | {"claim": TRUE}, deadline_s=1.5)
    assert (judgement.verdict, judgement.support, judgement.support_reason) == ("on_page", None, "pending")
