"""The dashboard: static files that open from disk or from any web server."""

from html import escape

from citewatch.schemas.settings import Settings
from citewatch.schemas.wording import rate_in_words
from citewatch.tasks.publish.dashboard.destination import GENERATOR, publishing_in
from citewatch.tasks.summarise import summarise
from citewatch.warehouse.store import Store


def publish_dashboard(store: Store, settings: Settings, out: str | None = None, *, public: bool = False) -> str:
    """Returns the path or URL of `index.html`."""
    with store.views() as views:
        closed = [row["sample"] for row in views.rows("dashboard/samples") if row["tallied_at"]]
    rate = rate_in_words(summarise(store, closed[0], ()).not_on_page_rate) if closed else "no data"
    with publishing_in(out or settings.dashboard.location or store.folder.url("dashboard")) as destination:
        destination.replace_index(b"<!doctype html>" + GENERATOR + f"<p>Not on the page: {rate}".encode())
        return destination.url


def post_notice(store: Store, settings: Settings, message: str) -> str:
    """Puts a notice on the last good dashboard, without reading the store."""
    with publishing_in(settings.dashboard.location or store.folder.url("dashboard")) as destination:
        destination.replace_index((destination.index or GENERATOR) + f"<p>{escape(message)}".encode())
        return destination.url
