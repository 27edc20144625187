"""Each night's claims: their counts, and the least supported with their evidence. A public dashboard has none."""

from collections.abc import Collection
from datetime import date
from itertools import islice

from citewatch.schemas.claim_wording import estimate_in_words
from citewatch.schemas.settings import DashboardSettings
from citewatch.schemas.summaries import LEAST_REVIEWS
from citewatch.schemas.tables import CITATION_CLAIMS
from citewatch.tasks.analysis.claim_audit import reviewed_rates
from citewatch.tasks.publish.dashboard.counts import Nights, samples_of
from citewatch.tasks.publish.dashboard.data_scripts import write_data
from citewatch.tasks.publish.dashboard.destination import Destination, family_of
from citewatch.tasks.publish.dashboard.items import recipe
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_MOST_LISTED_A_NIGHT = 500
_MOST_REVIEWED_PERIODS = 4


def publish_claims(
    store: Store, destination: Destination, nights: Nights, listed: Collection[date], settings: DashboardSettings
) -> Row | None:
    """Writes a file for each night that has claims, and returns their names. Only `listed` nights get evidence."""
    if settings.public or not store.snapshot().files_of(CITATION_CLAIMS.name):
        return None
    with store.views(samples_of(nights)) as views:
        parts = dict(views.execute("reports/dashboard/claim_fingerprints").fetchall())
    how, files = recipe(store, settings, "load_claims", "claim_counts", "least_supported"), {}
    for day, rows in nights.items():
        if not any(row["sample"] in parts for row in rows):
            continue
        most = _MOST_LISTED_A_NIGHT if day in listed else 0
        files[day] = family_of("claims", repr((how, most, [(row, parts.get(row["sample"])) for row in rows])).encode())
        if not destination.keep(files[day]):
            with store.views(samples_of({day: rows})) as views:
                views.execute("reports/dashboard/load_claims")
                counts = views.rows("reports/dashboard/claim_counts")
                entries = views.rows("reports/dashboard/least_supported", most=most)
            write_data(destination, files[day], {"counts": counts, "entries": entries})
    rates = islice(reviewed_rates(store, max(nights)), _MOST_REVIEWED_PERIODS)
    reviewed = [vars(rate) | {"words": estimate_in_words(rate)} for rate in rates]
    return {"files": files, "reviewed": reviewed, "least_reviews": LEAST_REVIEWS} if files else None
