"""Nights with chosen verdicts, for the gate and the alerts. Pages are neither fetched nor read."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from citewatch.schemas.results import GateResult, RunResult
from citewatch.schemas.tables import ALL_JUDGEMENTS, BODIES
from citewatch.schemas.verdicts import VERDICT_OF
from citewatch.tasks.alerts.night import send_alerts
from citewatch.tasks.analysis.headline import summarise_night
from citewatch.tasks.analysis.summary import summarise
from citewatch.tasks.ingest.freeze import freeze
from tests.support.stores import DAY, close_sample, log_row


def cited(site=None, labels=None, kind=None, **outcomes):
    """Citations with these outcomes: all on one site, or each on a site of its own."""
    each = [outcome for outcome, count in outcomes.items() for _ in range(count)]
    return [(site, outcome, labels or {}, kind) for outcome in each]


def day_of(sample):
    return DAY + timedelta(days=sample - 1)


def judged(store, citations, *, extra_items=(), tamper=None, archive=True):
    """Freezes the next sample and commits its judgements, after `tamper` has had its way with their rows."""
    number = len(store.snapshot().files_of("samples")) + 1
    day = day_of(number)
    urls = [f"https://{site or f'site{n}.example'}/{number}/{n}" for n, (site, *_) in enumerate(citations)]
    rows = [
        log_row(url, "A quote.", day, kind=kind, line=n, **labels)
        for n, (url, (_, _, labels, kind)) in enumerate(zip(urls, citations, strict=True))
    ]
    sample = freeze(store, [*rows, *extra_items], day).sample
    body = f"The page of sample {sample}.".encode() * 50
    body_sha256, now = sha256(body).hexdigest(), datetime.now(UTC)
    judgements = [
        {
            "sample": sample,
            "citation_id": sha256(f"{url}\nA quote.\n{day}".encode()).hexdigest(),
            "purpose": "first",
            "fetched_at": now,
            "judged_at": now,
            "verdict": VERDICT_OF[outcome],
            "outcome": outcome,
            "artefact": False,
            "page_sha256": body_sha256,
            "page_unreadable": outcome if VERDICT_OF[outcome] == "unreadable" else None,
        }
        for url, (_, outcome, *_) in zip(urls, citations, strict=True)
    ]
    if tamper:
        tamper(judgements)
    bodies = [{"body_sha256": body_sha256, "body": body}] if archive else []
    store.commit("judge", [store.write_rows(ALL_JUDGEMENTS, judgements), store.write_rows(BODIES, bodies)])
    return sample


def published(store, citations):
    sample = judged(store, citations)
    close_sample(store, sample)
    return sample


def result_of(store, settings, sample, **changes):
    night = summarise_night(store, settings, sample)
    result = RunResult(
        **vars(summarise(store, sample, ())),
        is_new=True,
        threshold=settings.threshold,
        standing=night.standing,
        night=night,
        gate=[GateResult("classes_add_up", True, True, "They add up.")],
        dashboard="/store/dashboard/index.html",
        alerts=[],
        sources_down=[],
        unfetched_urls=0,
    )
    return replace(result, **changes)


def alerted(store, settings, citations):
    """A whole night. Gives its result, with the alerts."""
    sample = published(store, citations)
    result = result_of(store, settings, sample)
    return replace(result, alerts=send_alerts(store, settings, day_of(sample), result))
