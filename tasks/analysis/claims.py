"""The figures of the claims of some samples or days."""

from datetime import date
from typing import TypedDict

from citewatch.schemas.days import Days
from citewatch.schemas.summaries import ClaimFigures, Rate, UnsupportedRate
from citewatch.schemas.tables import CITATION_CLAIMS
from citewatch.tasks.analysis.claim_audit import claim_views, reviewed_rates, unsupported_rate
from citewatch.warehouse.store import Store


class ClaimFields(TypedDict, total=False):
    """The fields of a summary that are about claims. Without claims there are none."""

    claims: ClaimFigures
    unsupported_rate: UnsupportedRate


def summarise_claims(store: Store, of: set[int] | Days) -> ClaimFields:
    """`of` is a set of samples, or a period."""
    if not store.snapshot().files_of(CITATION_CLAIMS.name):
        return {}
    with store.views(of) if isinstance(of, set) else claim_views(store, of) as views:
        row = views.row("reports/claims/figures")
    if not row["claims"]:
        return {}
    first, last = row.pop("first_day"), row.pop("last_day")
    rate = unsupported_rate(store, (first, last)) if first else UnsupportedRate()
    row["needs_review_share"] = Rate(**row["needs_review_share"])
    row["last_reviewed"] = rate if rate.share is not None else next(reviewed_rates(store, last or date.max), None)
    return {"claims": ClaimFigures(**row), "unsupported_rate": rate}
