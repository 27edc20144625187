"""The failures of the recent samples, as scripts that the page loads when it needs them.

A sample's files are named for a fingerprint of what they are made from. So a night writes its own sample, and leaves
the others as they are unless something about them has changed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import orjson

from citewatch.schemas.settings import DashboardSettings, Settings
from citewatch.schemas.tables import PAGES
from citewatch.tasks.followups.articles import stored_articles
from citewatch.tasks.publish.dashboard.destination import Destination, family_of
from citewatch.warehouse.data_files import take_rows
from citewatch.warehouse.statements import statement
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views

_PART_FAILURES = 1000
_PART_TEXT_CHARS = 2_000_000
_READER_VIEWS = 100  # for each sample; readability takes some 30 times as long as a parse
_QUERIES = ("list_failures", "failures", "public_failures", "listed_pages", "fetches_for_reader_views")


@dataclass(frozen=True)
class EvidenceFiles:
    """The families of files that hold one sample's failures, and the text of their pages."""

    sample: int
    failures: str
    pages: str | None


def publish_evidence(
    store: Store, destination: Destination, samples: Sequence[int], settings: Settings
) -> list[EvidenceFiles]:
    if not samples:
        return []
    with store.views((min(samples), max(samples))) as views:
        fingerprints = {row["sample"]: row for row in views.rows("reports/dashboard/fingerprints")}
    listings = [_listing(fingerprints[sample], settings.dashboard) for sample in samples]
    for listing in listings:
        has_failures = destination.keep(listing.failures)
        has_pages = listing.pages is None or destination.keep(listing.pages)
        if has_failures and has_pages:
            continue
        with store.views(listing.sample) as views:
            views.execute("reports/dashboard/list_failures")
            if not has_failures:
                _write_failures(views, destination, listing.failures, settings.dashboard)
            if listing.pages and not has_pages:
                articles = _reader_views(store, views, settings)
                pages = _listed_pages(store, views, listing.sample, settings.dashboard)
                _write_pages(pages, articles, destination, listing.pages, settings.dashboard)
    return listings


def _listing(fingerprints: Row, settings: DashboardSettings) -> EvidenceFiles:
    # With the queries in the name, an upgrade that changes the files' layout writes them anew.
    recipe = [statement(f"reports/dashboard/{query}") for query in _QUERIES], settings.max_failures
    failures = repr((recipe, settings.public, settings.max_responses, fingerprints["failures"]))
    pages = repr((recipe, settings.max_page_chars, fingerprints["pages"]))
    return EvidenceFiles(
        fingerprints["sample"],
        family_of("failures", failures.encode()),
        family_of("pages", pages.encode()) if settings.max_page_chars and not settings.public else None,
    )


def _write_failures(views: Views, destination: Destination, family: str, settings: DashboardSettings) -> None:
    most = settings.max_failures
    omitted = max(views.row("reports/dashboard/listed_count")["listed"] - most, 0)
    if settings.public:
        rows = views.stream("reports/dashboard/public_failures", most=most)
    else:
        rows = views.stream("reports/dashboard/failures", most=most, most_responses=settings.max_responses)
    parts = 0
    while part := list(islice(rows, _PART_FAILURES)):
        _write(destination, f"{family}-list-{parts}", f"[{','.join(row['entry'] for row in part)}]".encode())
        if not settings.public:
            evidence = ",".join(row["evidence"] for row in part)
            _write(destination, f"{family}-evidence-{parts}", f"{{{evidence}}}".encode())
        parts += 1
    _write(destination, family, orjson.dumps({"parts": parts, "omitted": omitted}))


def _reader_views(store: Store, views: Views, settings: Settings) -> dict[str, str]:
    """The articles of the first listed pages, by fetch id."""
    most = settings.dashboard.max_failures
    fetches = views.rows("reports/dashboard/fetches_for_reader_views", most=most, pages=_READER_VIEWS)
    return {fetch["fetch_id"]: article for fetch, article in stored_articles(store, settings, fetches)}


def _listed_pages(store: Store, views: Views, sample: int, settings: DashboardSettings) -> Iterator[Row]:
    """The title and text of each listed page."""
    wanted = set(views.execute("reports/dashboard/listed_pages", most=settings.max_failures).fetchall())
    for data_file in views.snapshot.files_of(PAGES.name):
        first, last = data_file.ranges["sample"]
        if wanted and first <= sample <= last:
            yield from take_rows(store.folder, data_file, ["fetch_id", "judge_version"], wanted, ["title", "text"])


def _write_pages(
    pages: Iterable[Row],
    articles: Mapping[str, str],
    destination: Destination,
    family: str,
    settings: DashboardSettings,
) -> None:
    part_of: dict[str, int] = {}
    for number, part in enumerate(_in_parts(pages, articles, settings.max_page_chars)):
        _write(destination, f"{family}-text-{number}", orjson.dumps(part))
        part_of |= dict.fromkeys(part, number)
    _write(destination, family, orjson.dumps(part_of))


def _in_parts(pages: Iterable[Row], articles: Mapping[str, str], most_chars: int) -> Iterator[dict[str, Row]]:
    part: dict[str, Row] = {}
    chars = 0
    for page in pages:
        text, article = page["text"][:most_chars], articles.get(page["fetch_id"], "")[:most_chars]
        part[page["fetch_id"]] = {
            "title": page["title"],
            "text": text,
            "article": article,
            "is_cut": len(page["text"]) > most_chars,
        }
        chars += len(text) + len(article)
        if chars >= _PART_TEXT_CHARS:
            yield part
            part, chars = {}, 0
    if part:
        yield part


def _write(destination: Destination, name: str, json: bytes) -> None:
    """Writes JSON as a script. Each `<` is escaped, so it holds no markup even if a server sends it as HTML."""
    destination.write(f"{name}.js", b'citewatch.receive("%s",%s);\n' % (name.encode(), json.replace(b"<", rb"\u003c")))
