"""The dashboard: static files that open from disk or from any web server, and load nothing from outside."""

import io
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from operator import itemgetter

from citewatch.schemas.settings import Settings
from citewatch.tasks.analysis.archives import archive_only_samples
from citewatch.tasks.publish.dashboard.destination import Destination, publishing_in
from citewatch.tasks.publish.dashboard.evidence import publish_evidence
from citewatch.tasks.publish.dashboard.figures import gather_figures
from citewatch.tasks.publish.dashboard.page import render_page, with_alerts, with_notice
from citewatch.tasks.publish.public_record import record_batches, write_csv
from citewatch.warehouse.store import Store


def publish_dashboard(store: Store, settings: Settings, out: str | None = None, *, public: bool = False) -> str:
    """Writes the dashboard, and returns the path or URL of `index.html`."""
    # A public report never defaults to the folder that the next run fills with quotes.
    if public and not settings.dashboard.public:
        out = out or store.folder.url("public-dashboard")
        settings = settings.model_copy(update={"dashboard": settings.dashboard.model_copy(update={"public": True})})
    with publishing_in(out or _usual_place(store, settings)) as destination:
        destination.replace_index(_write_all_but_index(store.published(), settings, destination))
        destination.delete_leftovers()
        return destination.url


def post_notice(store: Store, settings: Settings, message: str) -> str:
    """Puts a notice on the last good dashboard until the next is published. It reads nothing of the store's data."""
    with publishing_in(_usual_place(store, settings)) as destination:
        destination.replace_index(with_notice(destination.index or render_page(destination, settings), message))
        return destination.url


def post_alerts(store: Store, settings: Settings) -> None:
    """Brings the open alerts on the dashboard up to date: they are decided after it is published."""
    with publishing_in(_usual_place(store, settings)) as destination, store.views() as views:
        if destination.index:
            destination.replace_index(with_alerts(destination.index, views.rows("reports/dashboard/open_alerts")))


def _usual_place(store: Store, settings: Settings) -> str:
    return settings.dashboard.location or store.folder.url("dashboard")


def _write_all_but_index(store: Store, settings: Settings, destination: Destination) -> bytes:
    """Writes the scripts and data files, and returns the `index.html` that links to them."""
    with store.views() as views:
        samples = views.rows("reports/dashboard/samples")
        alerts = views.rows("reports/dashboard/open_alerts")
    closed = [row for row in samples if row["tallied_on"]]
    # The newest sample's night comes first, also when `--day` named an earlier day.
    in_order = sorted(closed, key=lambda row: (row["run_day"] == closed[0]["run_day"], row["run_day"]), reverse=True)
    nights = [list(rows) for _, rows in groupby(in_order, itemgetter("run_day"))]
    listed = [row["sample"] for night in nights[: settings.dashboard.evidence_samples] for row in night]
    is_public = settings.dashboard.public
    with ThreadPoolExecutor(1) as background:
        listings = background.submit(publish_evidence, store, destination, listed, settings)
        figures = gather_figures(store, settings, nights, background) if closed else None
    index = render_page(
        destination,
        settings,
        samples=samples,
        nights=nights,
        figures=figures,
        listings=listings.result(),
        record=_publish_record(store, destination, figures.summary.samples) if figures and is_public else None,
        archive_only=archive_only_samples(store),
    )
    return with_alerts(index, alerts)


def _publish_record(store: Store, destination: Destination, samples: list[int]) -> str:
    record = io.BytesIO()
    write_csv(record, record_batches(store, samples))
    return destination.add("record", record.getvalue(), "csv")
