"""What the dashboard counts and lists.

Every citation, URL or other thing is an item in one list, such as `not_on_page`. A figure is a share of lists, and its
link filters the same items, so the two agree. To add a part: write the SQL that inserts its items, name it in
`NIGHT_ITEMS`, add its rows to `LISTS` and `MEASURES`, and call the macro `measure_card` in `panels.html`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from citewatch.schemas.settings import DashboardSettings
from citewatch.warehouse.statements import statement
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

PUBLIC_LABELS = ["model", "provider", "opened"]  # any other label may name a customer

NIGHT_ITEMS = ("reports/dashboard/items/citations", "reports/dashboard/items/urls")
CHANGE_ITEMS = ("reports/drift/find_pairs", "reports/dashboard/items/removed", "reports/dashboard/items/link_rot")


@dataclass(frozen=True)
class ItemList:
    """A list that can be opened. One of `changes` is of the samples that were re-checked last, not of the period."""

    title: str
    tone: Literal["missed", "unread"]
    by_kind: bool = False  # quotes and snippets are listed apart
    of: Literal["nights", "changes"] = "nights"


@dataclass(frozen=True)
class Share:
    """A figure: the items of the list that has its name, among those of the lists in `base`."""

    title: str
    words: str
    base: tuple[str, ...]
    noun: str | None = None  # by default, the kind of citation
    limit: str | None = None  # the name of the setting


LISTS = {
    "not_on_page": ItemList("Not on the page", "missed", by_kind=True),
    "dead_link": ItemList("Dead link", "missed"),
    "unreadable": ItemList("Could not be read", "unread", by_kind=True),
    "broken_link": ItemList("Unreadable bare link", "unread"),
    "refused": ItemList("Not judged", "unread", by_kind=True),
    "removed": ItemList("Removed from the page", "missed", by_kind=True, of="changes"),
    "link_rot": ItemList("Gone at a re-check", "unread", of="changes"),
}
MEASURES = {
    "not_on_page": Share("Not on page", "not on the page", ("not_on_page", "on_page"), limit="threshold"),
    "unreadable": Share("Unreadable", "could not be read", ("unreadable", "not_on_page", "on_page")),
    "dead_link": Share("Dead links", "dead", ("dead_link", "live_link"), "URL", "max_dead_links"),
}

_SET_UP = ("reports/dashboard/items/create", "reports/dashboard/items/label")


def find_items(views: Views, sources: Sequence[str], settings: DashboardSettings) -> None:
    """Fills the temporary table `items`."""
    create, label = _SET_UP
    views.execute(create)
    views.execute(label, names=PUBLIC_LABELS if settings.public else None)
    for source in sources:
        views.execute(source)


def recipe(store: Store, settings: DashboardSettings, *queries: str) -> str:
    """How a file is made. It is part of the file's name, so an upgrade that changes the layout writes it anew."""
    names = (*_SET_UP, *NIGHT_ITEMS, *CHANGE_ITEMS, *(f"reports/dashboard/{query}" for query in queries))
    return repr(([statement(name) for name in names], LISTS, MEASURES, settings.public, store.stand_ins))
