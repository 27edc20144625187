"""Small stores with real pages and real judgements, and the text of their dashboards."""

from datetime import UTC, datetime, time, timedelta
from html import escape
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from citewatch.demo.articles import article
from citewatch.schemas.identities import citation_id
from citewatch.schemas.replies import Purpose, Reply
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.jobs import Cited, Job
from tests.support.stores import DAY, close_sample, log_row, record, settings_for

NEXT_DAY = DAY + timedelta(days=1)
TRUE = "The committee found that the northern bridge had carried 4.2 million lorries since the winter."
ALTERED = TRUE.replace("4.2", "42")
INVENTED = "Zebras quietly juggle violet xylophones beneath enormous frozen waterfalls every Thursday."
MARKUP = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"> stays text wherever it is shown'
FORMULA = '=HYPERLINK("x") is how this quote begins, and a spreadsheet must never run it at all'
ARABIC = "قالت اللجنة إن الجسر الجنوبي سيغلق أمام الشاحنات الثقيلة حتى نهاية فصل الشتاء المقبل."
_OTHER_ARABIC = "يذهب الأطفال كل صباح إلى المدرسة القريبة من النهر ثم يعودون مساء لتناول الطعام مع أسرهم."
SCRIPT_URL = "javascript:window.ran=1"
_TAGS = MARKUP.removesuffix("stays text wherever it is shown")
PAGE = article(f"{escape(_TAGS)}is prose here", TRUE, f"{_TAGS}is markup here", "Words only the page has.")

FIRST_NIGHT = [
    *(log_row(f"http://site{n}.test/private-path/{n}", TRUE, model="small") for n in range(4)),
    log_row("http://site0.test/private-path/old", INVENTED, model="small"),
]
SECOND_NIGHT = [
    log_row(url, quote, NEXT_DAY, line=line, ref=f"private-ref-{line}", customer="private-customer", **labels)
    for line, (url, quote, labels) in enumerate(
        [
            *((f"http://site{n}.test/private-path/{n}", TRUE, {"model": "small", "opened": "true"}) for n in range(5)),
            ("http://bad.test/private-path/altered", ALTERED, {"model": "large", "opened": "false"}),
            ("http://bad.test/private-path/altered", ALTERED, {"model": "small", "opened": "false"}),
            ("http://bad.test/private-path/invented", INVENTED, {"model": "large", "provider": "finder"}),
            ("http://bad.test/private-path/markup", MARKUP, {"model": "<b>bold</b>"}),
            ("http://bad.test/private-path/formula", FORMULA, {"model": "large"}),
            ("http://-odd.test/private-path/arabic", ARABIC, {"model": "large"}),
            ("http://blocked.test/private-path/1", TRUE, {}),
            (SCRIPT_URL, TRUE, {}),
            ("http://site0.test/private-path/short", "Too short.", {}),
            ("http://blocked.test/private-path/link", None, {}),
        ]
    )
]


def judge(store, sample, rows, at, page=PAGE, purpose=Purpose.FIRST):
    """Every URL answers with the page, but blocked.test refuses. With no page, and on gone*.test, there is a 404."""

    def reply(url):
        if not url.startswith("http"):
            return Reply(url, at, failure="bad_url")
        if page is None or "//gone" in url:
            return Reply(url, at, 404)
        if "blocked.test" in url and purpose != Purpose.BACKFILL:
            return Reply(url, at, 403)
        body = page.replace("Words only", f"{_OTHER_ARABIC}</p><p>Words only") if url.endswith("arabic") else page
        return Reply(url, at, 200, (("content-type", "text/html; charset=utf-8"),), f"{body}<!--{url}-->".encode())

    cited = {row.url: Cited(sample, id_of(row), row.quote, row.kind) for row in rows}
    record(store, settings_for(store), [Job(reply(url), [one], purpose) for url, one in cited.items()])


def id_of(row):
    return citation_id(row.url, row.quote, row.cited_at.date())


def evening(day):
    return datetime.combine(day, time(23), UTC)


def add_night(store, rows, *, close=True):
    day = rows[0].cited_at.date()
    sample = freeze(store, rows, day).sample
    judge(store, sample, rows, evening(day))
    if close:
        close_sample(store, sample)
    return sample


def add_two_nights(store):
    """The second has 5 quotes on their pages, 5 not, 2 unreadable, 1 too short and 1 broken bare link."""
    add_night(store, FIRST_NIGHT)
    add_night(store, SECOND_NIGHT)
    return store


def texts(index, selector):
    """What the elements say when no script has run."""
    nodes = LexborHTMLParser(Path(index).read_text(encoding="utf-8")).css(selector)
    return [" ".join(node.text(separator=" ").split()) for node in nodes]
