"""The lists of failures and their evidence, as scripts that the page loads when it needs them.

A night's files are named for a fingerprint of what they are made from. So a run writes its own night, and leaves the
others as they are unless something about them has changed.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from citewatch.schemas.settings import DashboardSettings, Settings
from citewatch.tasks.publish.dashboard.counts import Nights, samples_of
from citewatch.tasks.publish.dashboard.data_scripts import write_data, write_rows
from citewatch.tasks.publish.dashboard.destination import Destination, family_of
from citewatch.tasks.publish.dashboard.items import CHANGE_ITEMS, LISTS, NIGHT_ITEMS, find_items, recipe
from citewatch.tasks.publish.dashboard.page_texts import NIGHTLY, WHOLE, write_listed_pages
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Views

_PART_FAILURES = 1000
_QUERIES = ("list_failures", "failures", "public_failures", "listed_pages")


@dataclass(frozen=True)
class EvidenceFiles:
    """The families of files that hold some failures, and the text of their pages."""

    failures: str
    pages: str | None = None


def publish_evidence(
    store: Store, destination: Destination, nights: Nights, asked: Collection[date], settings: Settings
) -> dict[str, EvidenceFiles]:
    """Publishes the failures of each night. The `asked` nights get the text of all their pages."""
    limits = settings.dashboard
    with store.views(samples_of(nights)) as views:
        fingerprints = {row["sample"]: row for row in views.rows("reports/dashboard/fingerprints")}
    published = {}
    for day, rows in nights.items():
        own, allowance = [fingerprints[row["sample"]] for row in rows], WHOLE if day in asked else NIGHTLY
        failures = _family(store, "failures", limits, limits.max_responses, [row["tallied_us"] for row in rows], own)
        pages = _family(store, "pages", limits, limits.max_page_chars, allowance, [row["pages"] for row in own])
        wants_pages = bool(limits.max_page_chars) and not limits.public
        has_failures, has_pages = destination.keep(failures), not wants_pages or destination.keep(pages)
        if not (has_failures and has_pages):
            with store.views({row["sample"] for row in rows}) as views:
                _list_failures(views, NIGHT_ITEMS, limits)
                if not has_failures:
                    _write_failures(views, destination, failures, limits)
                if not has_pages:
                    write_listed_pages(store, views, destination, pages, allowance, settings)
        published[day.isoformat()] = EvidenceFiles(failures, pages if wants_pages else None)
    return published


def publish_changes(
    store: Store, destination: Destination, samples: set[int], settings: DashboardSettings
) -> EvidenceFiles | None:
    """Publishes the removed quotes and the rotted links of these samples, if any was fetched again."""
    with store.views(samples) as views:
        seen_again = views.row("reports/dashboard/changes_fingerprint")
    if not seen_again["samples"]:
        return None
    family = _family(store, "changes", settings, settings.max_responses, seen_again)
    if not destination.keep(family):
        with store.views(set(seen_again["samples"])) as views:
            _list_failures(views, CHANGE_ITEMS, settings)
            _write_failures(views, destination, family, settings)
    return EvidenceFiles(family)


def _family(store: Store, role: str, settings: DashboardSettings, *made_from: object) -> str:
    return family_of(role, repr((recipe(store, settings, *_QUERIES), settings.max_failures, made_from)).encode())


def _list_failures(views: Views, sources: Sequence[str], settings: DashboardSettings) -> None:
    find_items(views, sources, settings)
    views.execute("reports/dashboard/list_failures", lists=list(LISTS), most=settings.max_failures)


def _write_failures(views: Views, destination: Destination, family: str, settings: DashboardSettings) -> None:
    if settings.public:
        rows = views.stream("reports/dashboard/public_failures")
    else:
        rows = views.stream("reports/dashboard/failures", most_responses=settings.max_responses)
    parts = 0
    while part := list(islice(rows, _PART_FAILURES)):
        write_rows(destination, f"{family}-list-{parts}", (row["entry"] for row in part))
        if not settings.public:
            write_rows(destination, f"{family}-evidence-{parts}", (row["evidence"] for row in part))
        parts += 1
    write_data(destination, family, {"parts": parts})
