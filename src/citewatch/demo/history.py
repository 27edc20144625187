"""Three weeks of small generated nights before the audit's, in which pages are edited, rot, and have twins.

Only the pages and the log rows are made here. They are really fetched and judged, by a clock that is set back.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha256
from html import escape
from random import Random

from citewatch.demo import stories
from citewatch.demo.citations import MODELS, SITES, DemoCitation, make_citation
from citewatch.demo.claims import DemoClaim, make_claims
from citewatch.demo.web import NOT_FOUND, Handler, Resource, Web
from citewatch.schemas.identities import citation_id
from citewatch.schemas.log_rows import Claim, LogRow
from citewatch.schemas.progress import Progress, log
from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Kind, Outcome, http_outcome
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.clock import Clock, clock_set_to
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.examine import examine
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.followups.recheck import recheck_due
from citewatch.tasks.followups.support import judge_claims
from citewatch.tasks.followups.twins.search import find_twins
from citewatch.tasks.ingest.freeze import freeze
from citewatch.tasks.jobs import Cited, Job
from citewatch.tasks.quality.gate import validate_and_publish
from citewatch.tasks.recorder import Recorder
from citewatch.warehouse.store import Store

NIGHTS = 21
_BAD_NIGHTS_AGO = range(15, 19)  # a model that makes quotes up is released, and withdrawn
_RECHECK_NIGHTS_AGO = (14, 7)  # the audit's own run makes the third round
_NEXT_PAGE_NIGHTS_AGO = 3
_CLAIMS_NIGHTS_AGO = 1
_CITATIONS_A_NIGHT = 48
_RUN_TIME = time(2, 30)
_OBSTACLES = (*[http_outcome(403)] * 5, http_outcome(404), http_outcome(410), Outcome.PAYWALL, Outcome.TOO_LITTLE_TEXT)


@dataclass
class _Past:
    citations: dict[date, list[DemoCitation]] = field(default_factory=dict)  # by the day of their run
    claims: dict[date, list[DemoClaim]] = field(default_factory=dict)
    pages: defaultdict[date, dict[str, Resource | Handler]] = field(default_factory=lambda: defaultdict(dict))


def live_through_history(store: Store, settings: Settings, web: Web, today: date) -> None:
    """Runs the nights before `today`, and leaves the web as it is today."""
    past = _generate(today)
    with Progress("Earlier nights", NIGHTS) as progress, _showing_only(progress):
        for day, citations in past.citations.items():
            for url, page in past.pages[day].items():
                web.serve(url, page)
            clock = clock_set_to(datetime.combine(day, _RUN_TIME, UTC))
            _run_night(store, settings, day, _log_rows(day, citations, past.claims.get(day, [])), clock)
            if (today - day).days in _RECHECK_NIGHTS_AGO:
                recheck_due(store, settings, day, budget=None, clock=clock)
            progress.advance()
    for url, page in past.pages[today].items():
        web.serve(url, page)


@contextmanager
def _showing_only(progress: Progress) -> Iterator[None]:
    def is_shown(record: logging.LogRecord) -> bool:
        return getattr(record, "progress", progress) is progress

    log.addFilter(is_shown)
    try:
        yield
    finally:
        log.removeFilter(is_shown)


def _run_night(store: Store, settings: Settings, day: date, rows: list[LogRow], clock: Clock) -> None:
    """The nightly run's steps in this process, since starting readers would take longer than so few pages do."""
    sample = freeze(store, rows, day).sample
    assert sample is not None
    cited = {
        row.url: [Cited(sample, citation_id(row.url, row.quote, day - timedelta(1)), row.quote, row.kind)]
        for row in rows
    }

    async def fetch() -> list[Job]:
        return [job async for job in UrlPlan("", Purpose.FIRST, cited, clock=clock).jobs(store, settings)]

    jobs = run_to_end(fetch())
    with Recorder(store, judge_version(settings.read)) as recorder:
        for job, examined in zip(jobs, examine(jobs, settings), strict=True):
            recorder.add(job, examined)
    find_twins(store, settings, sample, clock=clock)
    judge_claims(store, settings, day)
    validate_and_publish(store, settings, sample)


def _log_rows(day: date, citations: list[DemoCitation], claims: list[DemoClaim]) -> list[LogRow]:
    rows = [_log_row(each, day, line) for line, each in enumerate(citations, 1)]
    for line, each in enumerate(claims, len(rows) + 1):
        claim = Claim(sha256(each.citation.url.encode()).hexdigest(), each.claim)
        rows.append(replace(_log_row(each.citation, day, line), quote=None, kind=Kind.LINK, claims=(claim,)))
    return rows


def _log_row(citation: DemoCitation, day: date, line: int) -> LogRow:
    labels = {name: str(value).lower() for name, value in citation.labels.items()}
    ref = labels.pop("ref")
    return LogRow(citation.url, citation.quote, Kind.QUOTE, citation.cited_at, f"generated/{day}", line, ref, labels)


def _generate(today: date) -> _Past:
    chance, past = Random(1), _Past()
    for nights_ago in range(NIGHTS, 0, -1):
        day = today - timedelta(nights_ago)
        citations = past.citations[day] = list(_citations_of_night(chance, day, nights_ago in _BAD_NIGHTS_AGO))
        edited, edited_too, rotten, in_ticker, corrected, wrong_source, source, paged = range(8)
        later = past.pages[day + timedelta(chance.randint(1, 8))]

        for each in (citations[edited], citations[edited_too]):
            later[each.url] = Resource(each.story.rewritten(each.quote, chance).html())
        later[citations[rotten].url] = NOT_FOUND
        if nights_ago % 5 == 0:
            later[citations[in_ticker].url] = citations[in_ticker].page
            citations[in_ticker] = _from_a_ticker(citations[in_ticker], chance)
        if nights_ago % 7 == 0:
            later[citations[corrected].url] = citations[corrected].page
            citations[corrected] = _without_its_quote(citations[corrected], chance)
        if nights_ago % 2 == 0:
            citations[wrong_source] = replace(citations[wrong_source], quote=citations[source].quote)
        if nights_ago == _NEXT_PAGE_NIGHTS_AGO:
            next_page = f"{citations[paged].url}/2"
            past.pages[day][next_page] = citations[paged].page
            citations[paged] = _without_its_quote(citations[paged], chance, f'<link rel="next" href="{next_page}">')
        past.pages[day].update({each.url: _with_etag(each.page) for each in citations})

    day = today - timedelta(_CLAIMS_NIGHTS_AGO)
    past.claims[day] = list(make_claims(day - timedelta(1)))
    past.pages[day].update({each.citation.url: each.citation.page for each in past.claims[day]})
    past.pages[today].update({each.citation.url: each.later_page for each in past.claims[day] if each.later_page})
    return past


def _citations_of_night(chance: Random, day: date, is_bad: bool) -> Iterator[DemoCitation]:
    """One night's citations, starting with those whose quote is on the page."""
    failures = [Outcome.MOSTLY_MISSING] * (chance.randint(10, 12) if is_bad else chance.randint(1, 3))
    others = [Outcome.SPLIT, *chance.choices(_OBSTACLES, k=chance.randint(8, 10)), *failures]
    outcomes = [*[Outcome.VERBATIM] * (_CITATIONS_A_NIGHT - len(others)), *others]
    for outcome, site in zip(outcomes, chance.sample(SITES, len(outcomes)), strict=True):
        citation = make_citation(chance, site, day - timedelta(1), outcome)
        is_of_bad_model = is_bad and outcome == Outcome.MOSTLY_MISSING
        yield replace(citation, labels=citation.labels | {"model": MODELS[1]}) if is_of_bad_model else citation


def _from_a_ticker(citation: DemoCitation, chance: Random) -> DemoCitation:
    """Moves the citation's quote out of the article, into a box of the latest news."""
    quote = stories.verbatim_quote(stories.write_story(chance), chance)
    ticker = f'<aside class="sidebar"><h2>Latest</h2><a href="/latest">{escape(quote)}</a></aside>'
    return replace(citation, quote=quote, page=Resource(citation.story.html().replace("</main>", f"</main>{ticker}")))


def _without_its_quote(citation: DemoCitation, chance: Random, in_head: str = "") -> DemoCitation:
    html = citation.story.rewritten(citation.quote, chance).html()
    return replace(citation, page=Resource(html.replace("</head>", f"{in_head}</head>")))


def _with_etag(page: Resource | Handler) -> Resource | Handler:
    if not (isinstance(page, Resource) and isinstance(page.body, str)):
        return page
    return replace(page, headers={**page.headers, "ETag": f'"{sha256(page.body.encode()).hexdigest()[:16]}"'})
