"""The cases on which a published audit's checker stumbled, through real HTTP and the public API."""

import pytest

import citewatch
from citewatch.demo.articles import article
from citewatch.demo.web import Resource, Web
from tests.support.pages import INVENTED, TRUE
from tests.support.pdfs import pdf, scan
from tests.support.stores import write_log

ARABIC = "أعلنت الشركة أن نظام GPS 3 الجديد سيعمل في 12 مدينة ساحلية قبل نهاية العام القادم"
LONG = " ".join(
    f"In week {week} the crew scraped, primed and painted another section of the hull." for week in range(6)
)
BOT_WALL = (
    "Checking your browser before accessing this site. This process is automatic. Your browser will redirect to your "
    "requested content shortly. Please allow up to seven seconds, and please enable cookies and JavaScript to continue."
)
MENU = "".join(f'<li><a href="/{n}">Regional news and weather, section {n}</a></li>' for n in range(90))
TEASER = f"""<html lang="en"><title>More ferries from May</title><nav><ul>{MENU}</ul></nav>
<article><h1>More ferries</h1>
<p>{TRUE} Islanders have long asked for a later boat, and the…</p>
<div class="paywall"><p>Subscribe to continue reading. Already a subscriber? Sign in.</p></div></article></html>"""
SOFT_404 = f"""<html lang="en"><title>Page not found</title><nav><ul>{MENU}</ul></nav><main><h1>Page not found</h1>
<p>Sorry, the page that you were looking for does not exist.</p></main></html>"""

# name: (the reply, the quote, the verdict and outcome)
TRAPS = {
    "across paragraphs": (
        article("The vote was put off until the spring.", "Nobody on the council objected to that."),
        "The vote was put off until the spring. Nobody on the council objected to that.",
        "on_page/verbatim",
    ),
    "link in mid-sentence": (
        article(TRUE.replace("two evening", '<a href="/t">two evening</a>')),
        TRUE,
        "on_page/verbatim",
    ),
    "mixed direction": (article(ARABIC.replace("GPS 3", "\u200e<bdi>GPS 3</bdi>\u200f")), ARABIC, "on_page/verbatim"),
    "typography": (
        article("She said: “It’s a 20\u00a0mile trip – and we’ll make it twice a day.”"),
        "She said: \"It's a 20 mile trip - and we'll make it twice a day.\"",
        "on_page/verbatim",
    ),
    "long quote": (article(LONG), LONG, "on_page/verbatim"),
    "long quote, last word changed": (article(LONG), LONG.removesuffix("hull.") + "deck.", "not_on_page/altered"),
    "footnote marker": (article(TRUE.replace(" from", '<sup><a href="#n">[3]</a></sup> from')), TRUE, "on_page/split"),
    "script only": (article(f"<script>const text = '{INVENTED}'</script>"), INVENTED, "not_on_page/missing"),
    "invented": (article(TRUE), INVENTED, "not_on_page/missing"),
    "soft 404": (SOFT_404, TRUE, "unreadable/soft_404"),
    "scan": (Resource(pdf([scan]), headers={"Content-Type": "application/pdf"}), TRUE, "unreadable/pdf_without_text"),
    "image": (
        Resource(b"\x89PNG\r\n\x1a\n" + bytes(2000), headers={"Content-Type": "image/png"}),
        TRUE,
        "unreadable/unsupported_type",
    ),
    "malformed URL": (None, TRUE, "unreadable/bad_url"),
    "paywall, quote in the teaser": (TEASER, TRUE, "unreadable/paywall"),
    "paywall, quote not in it": (TEASER, INVENTED, "unreadable/paywall"),
    "bot wall": (f"<p>{BOT_WALL}</p>", TRUE, "unreadable/bot_wall"),
    "seven words": (article(TRUE), "The ferry company will add two evening", "refused/too_short"),
}


@pytest.fixture(scope="module")
def judgements(tmp_path_factory):
    with Web() as web:
        urls = {
            name: web.serve(f"http://site{n}.test/story", reply) if reply else "ht!tp:/broken url"
            for n, (name, (reply, _, _)) in enumerate(TRAPS.items())
        }
        log = write_log(
            tmp_path_factory.mktemp("traps") / "log.jsonl", [(urls[name], TRAPS[name][1]) for name in TRAPS]
        )
        by_url = {judgement.url: judgement for judgement in citewatch.check(log, fetch=web.fetch_settings()).judgements}
    return {name: by_url[url] for name, url in urls.items()}


@pytest.mark.parametrize("name", TRAPS)
def test_the_trap_is_judged_rightly(judgements, name):
    assert f"{judgements[name].verdict}/{judgements[name].outcome}" == TRAPS[name][2]


def test_the_traps_are_as_long_as_the_audits(judgements):
    assert (judgements["bot wall"].page_chars, len(LONG) > 400) == (226, True)
