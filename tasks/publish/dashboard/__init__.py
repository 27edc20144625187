"""The dashboard: static files that open from disk or from any web server, and load nothing from outside."""

import io
import shlex
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from itertools import accumulate

from citewatch.schemas.days import Days
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings
from citewatch.tasks.analysis.archives import archive_only_samples
from citewatch.tasks.publish.dashboard.claims import publish_claims
from citewatch.tasks.publish.dashboard.counts import Nights, publish_counts, samples_of
from citewatch.tasks.publish.dashboard.destination import Destination, publishing_in
from citewatch.tasks.publish.dashboard.evidence import publish_changes, publish_evidence
from citewatch.tasks.publish.dashboard.figures import gather_figures
from citewatch.tasks.publish.dashboard.page import data_of, render_page, with_alerts, with_notice
from citewatch.tasks.publish.dashboard.page_texts import NIGHTLY, WHOLE, publish_last_good
from citewatch.tasks.publish.public_record import public_store, record_batches, write_csv
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row


def publish_dashboard(
    store: Store, settings: Settings, out: str | None = None, *, public: bool = False, days: Days | None = None
) -> str:
    """Writes the dashboard, and returns the path or URL of `index.html`.

    With `days`, the nights among them get all their evidence too, and the page opens at them.
    """
    options = ["--public"] if public or settings.dashboard.public else ["--store", store.folder.location]
    options += ["--out", out] if out and options != ["--public"] else []
    # A public report never defaults to the folder that the next run fills with quotes.
    if public and not settings.dashboard.public:
        out = out or store.folder.url("public-dashboard")
        settings = settings.model_copy(update={"dashboard": settings.dashboard.model_copy(update={"public": True})})
    with publishing_in(out or _usual_place(store, settings)) as destination:
        shown = public_store(store, settings) if settings.dashboard.public else store.published()
        index = _write_all_but_index(shown, settings, destination, days, shlex.join(options))
        destination.replace_index(index)
        destination.delete_leftovers()
        return destination.url


def post_notice(store: Store, settings: Settings, message: str) -> str:
    """Puts a notice on the last good dashboard until the next is published. It reads nothing of the store's data."""
    with publishing_in(_usual_place(store, settings)) as destination:
        destination.replace_index(with_notice(destination.index or render_page(destination, settings, {}), message))
        return destination.url


def post_alerts(store: Store, settings: Settings) -> None:
    """Brings the open alerts on the dashboard up to date: they are decided after it is published."""
    with publishing_in(_usual_place(store, settings)) as destination, store.views() as views:
        if destination.index:
            destination.replace_index(with_alerts(destination.index, views.rows("reports/dashboard/open_alerts")))


def _usual_place(store: Store, settings: Settings) -> str:
    return settings.dashboard.location or store.folder.url("dashboard")


def _write_all_but_index(
    store: Store, settings: Settings, destination: Destination, days: Days | None, report_options: str
) -> bytes:
    """Writes the scripts and data files, and returns the `index.html` that links to them."""
    with store.views() as views:
        samples = views.rows("reports/dashboard/samples")
        alerts = views.rows("reports/dashboard/open_alerts")
    nights: dict[date, list[Row]] = {}  # the newest sample's night is first, also when `--day` named an earlier day
    for row in samples:
        if row["tallied_on"]:
            nights.setdefault(row["run_day"], []).append(row)
    asked = _nights_among(nights, days) if days else []
    figures, record, data = None, None, {}
    if nights:
        with ThreadPoolExecutor(1) as background:
            published = background.submit(_publish_nights, store, settings, destination, nights, asked)
            figures = gather_figures(store, settings, next(iter(nights.values())))
        data = published.result() | {"report_options": report_options}
        record = _publish_record(store, destination, figures.summary.samples) if settings.dashboard.public else None
    index = render_page(
        destination,
        settings,
        data,
        samples=samples,
        nights=[nights[day] for day in sorted(nights, reverse=True)],
        figures=figures,
        record=record,
        archive_only=archive_only_samples(store),
    )
    return with_alerts(index, alerts)


def _nights_among(nights: Nights, days: Days) -> list[date]:
    if found := sorted(day for day in nights if days[0] <= day <= days[1]):
        return found
    held = f"The store's nights go from {min(nights)} to {max(nights)}." if nights else "The store has none yet."
    raise BadInputError(f"No night was published in those days. {held} A night is named by the day of its run.")


def _publish_nights(
    store: Store, settings: Settings, destination: Destination, nights: Nights, asked: list[date]
) -> Row:
    """Writes the counts and the evidence, and returns what the page's scripts must know of them."""
    limits, latest = settings.dashboard, next(iter(nights))
    newest_first = [latest, *sorted(nights.keys() - {latest}, reverse=True)]
    recent = {day for day in nights if max(nights) - day < timedelta(limits.history_days)}
    counted = {day: nights[day] for day in sorted({latest, *recent, *asked})}
    listed = {day: nights[day] for day in (*newest_first[: limits.evidence_samples], *asked) if day in counted}
    with store.views() as views:
        rechecked = {
            row["sample"] for row in views.rows("reports/drift/window", citations=settings.drift.window_citations)
        }
    allowance = WHOLE if asked else NIGHTLY
    sizes = accumulate(sum(row["citations"] for row in nights[day]) for day in newest_first)
    searched = [day for day, size in zip(newest_first, sizes, strict=True) if size <= allowance.searched_citations]
    last_good = None
    if not limits.public:
        samples = samples_of({day: nights[day] for day in searched})
        last_good = publish_last_good(store, destination, samples_of(listed) | rechecked, samples, allowance, limits)
    return {
        "day": latest,
        "opens_at": {"from": asked[0], "to": asked[-1]} if asked else {"from": latest, "to": latest},
        "nights": publish_counts(store, destination, counted, data_of(destination.index).get("nights", []), limits),
        "older_nights": sorted(nights.keys() - counted.keys()),
        "evidence": publish_evidence(store, destination, listed, asked, settings),
        "changes": publish_changes(store, destination, rechecked, limits),
        "claims": publish_claims(store, destination, counted, listed, limits),
        "last_good": last_good,
        "searched_all": len(searched) == len(nights),
    }


def _publish_record(store: Store, destination: Destination, samples: list[int]) -> str:
    record = io.BytesIO()
    write_csv(record, record_batches(store, samples))
    return destination.add("record", record.getvalue(), "csv")
