"""What the archives say, for reports. It is shown beside the live figures, and never enters them."""

from pydantic import TypeAdapter

from citewatch.schemas.backfills import ArchivedCounts, ArchiveOnlySample, DeadLinkHistories
from citewatch.schemas.days import Days
from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.summaries import Rate
from citewatch.schemas.tables import ARCHIVE_ONLY_FIGURES
from citewatch.schemas.verdicts import Kind, Verdict
from citewatch.tasks.samples import archive_only_numbers
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views

_AS_JSON = TypeAdapter(ArchiveOnlySample)
_NO_CITATIONS: Row = {
    "citations": 0,
    "not_asked": 0,
    "no_capture": 0,
    "verdicts": None,
    "kind": Kind.QUOTE,
    "not_on_page_rate": {},
    "median_gap_days": None,
}


def unreadable_live(store: Store, sample: int | set[int]) -> ArchivedCounts:
    """What the archives say of the citations, of one sample or several, whose live page could not be read."""
    with store.views(sample) as views:
        return _counts(views, "unreadable_live")[0]


def live_citations(store: Store, days: Days | None = None) -> tuple[ArchivedCounts, ArchivedCounts]:
    """What the archives say of the citations of all live samples, and of those that were unreadable live."""
    with store.views(days=days) as views:
        checked, unreadable = _counts(views, "checked_live", "unreadable_live")
    return checked, unreadable


def dead_link_histories(store: Store, days: Days | None = None) -> DeadLinkHistories:
    with store.views(days=days) as views:
        counts = views.row("steps/backfill/dead_link_counts")
    shown = ["".join(filter(str.isprintable, mask_secrets(url))) for url in counts.pop("examples")]
    return DeadLinkHistories(**counts, examples=shown)


def archive_only_samples(store: Store) -> list[ArchiveOnlySample]:
    """The samples that came from old logs, oldest first, each with its own rate."""
    return [
        _AS_JSON.validate_json(row["figures"]) if row["figures"] else _figures_of(store, row["sample"])
        for row in _known_figures(store)
    ]


def remember_figures(store: Store) -> None:
    """Stores the figures of each archive-only sample that has new judgements, so that reports need not count them."""
    rows = [
        row | {"figures": _AS_JSON.dump_json(_figures_of(store, row["sample"])).decode()}
        for row in _known_figures(store)
        if row["state"] and not row["figures"]
    ]
    store.commit("count captures", [store.write_rows(ARCHIVE_ONLY_FIGURES, rows)])


def _known_figures(store: Store) -> list[Row]:
    if not (samples := archive_only_numbers(store)):
        return []
    with store.views((samples[0], samples[-1])) as views:
        return views.rows("steps/backfill/known_figures")


def _figures_of(store: Store, sample: int) -> ArchiveOnlySample:
    with store.views(sample) as views:
        (archived,) = _counts(views, str(sample))
        now = Rate(**views.row("steps/backfill/rate_now", kind=archived.kind.value)["not_on_page"])
        return ArchiveOnlySample(**views.row("steps/backfill/sample_span"), archived=archived, not_on_page_now=now)


def _counts(views: Views, *parts: str) -> list[ArchivedCounts]:
    rows = {row.pop("part"): row for row in views.rows("steps/backfill/counts")}
    return [_typed(rows.get(part, _NO_CITATIONS)) for part in parts]


def _typed(row: Row) -> ArchivedCounts:
    typed: Row = {
        "verdicts": {verdict.value: 0 for verdict in Verdict} | (row["verdicts"] or {}),
        "kind": Kind(row["kind"]),
        "not_on_page_rate": Rate(**row["not_on_page_rate"]),
    }
    return ArchivedCounts(**row | typed)
