"""The archived text that the evidence shows: of the listed pages, and of dead links when they were last alive."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from citewatch.schemas.settings import DashboardSettings, Settings
from citewatch.schemas.tables import PAGES
from citewatch.tasks.followups.articles import stored_articles
from citewatch.tasks.publish.dashboard.data_scripts import write_data
from citewatch.tasks.publish.dashboard.destination import Destination, family_of
from citewatch.warehouse.data_files import take_rows
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views

_PART_TEXT_CHARS = 2_000_000


@dataclass(frozen=True)
class Allowance:
    """How much work a night's pages may take. Few of them are ever opened, and a bad night has thousands."""

    text_chars: int
    reader_views: int  # readability takes some 30 times as long as a parse
    searched_citations: int  # how far back a dead link's last good fetch is looked for


NIGHTLY = Allowance(20_000_000, 10, 500_000)
WHOLE = Allowance(sys.maxsize, 100, sys.maxsize)


def write_listed_pages(
    store: Store, views: Views, destination: Destination, family: str, allowance: Allowance, settings: Settings
) -> None:
    """Writes the pages of the temporary table `listed`."""
    most_chars = settings.dashboard.max_page_chars
    pages = views.rows("reports/dashboard/listed_pages", page_chars=most_chars, all_chars=allowance.text_chars)
    first = [page["fetch_id"] for page in pages if page["fits"] and page["may_have_article"]][: allowance.reader_views]
    fetches = views.rows("reports/dashboard/fetches_for_reader_views", fetch_ids=first) if first else []
    articles = {fetch["fetch_id"]: article for fetch, article in stored_articles(store, settings, fetches)}
    part_of = _write_texts(destination, family, _stored(store, views, pages), articles, most_chars)
    write_data(destination, family, {"part_of": _with_those_left_out(part_of, pages)})


def publish_last_good(
    store: Store,
    destination: Destination,
    listed: set[int],
    searched: set[int],
    allowance: Allowance,
    settings: DashboardSettings,
) -> str | None:
    """Publishes the last good fetch, among the `searched` samples, of each dead link of the `listed` ones."""
    with store.views(listed) as views:
        gone = views.batches("reports/dashboard/gone_citations").read_all()
    if not gone.num_rows:
        return None
    with store.views(listed | searched) as views:
        views.attach("gone", gone)
        fetches = views.rows("reports/dashboard/last_good_fetches")
        most_chars = settings.max_page_chars
        family = family_of("alive", repr((fetches, allowance, most_chars)).encode())
        if not destination.keep(family):
            kept = [fetch for fetch in fetches if fetch["sample"] is not None and most_chars]
            sizes = accumulate(min(fetch["page_chars"] or 0, most_chars) for fetch in kept)
            pages = [fetch | {"fits": size <= allowance.text_chars} for fetch, size in zip(kept, sizes, strict=True)]
            part_of = _write_texts(destination, family, _stored(store, views, pages), {}, most_chars)
            write_data(destination, family, {"part_of": _with_those_left_out(part_of, pages), "fetches": fetches})
    return family


def _with_those_left_out(part_of: dict[str, int], pages: Sequence[Row]) -> dict[str, int | None]:
    return {page["fetch_id"]: None for page in pages if not page["fits"]} | part_of


def _stored(store: Store, views: Views, pages: Sequence[Row]) -> Iterator[Row]:
    """The title and text of each page that fits."""
    wanted = {(page["fetch_id"], page["judge_version"]) for page in pages if page["fits"]}
    samples = {page["sample"] for page in pages if page["fits"]}
    for data_file in views.snapshot.files_of(PAGES.name):
        first, last = data_file.ranges["sample"]
        if wanted and any(first <= sample <= last for sample in samples):
            yield from take_rows(store.folder, data_file, ["fetch_id", "judge_version"], wanted, ["title", "text"])


def _write_texts(
    destination: Destination, family: str, pages: Iterable[Row], articles: Mapping[str, str], most_chars: int
) -> dict[str, int]:
    """Returns the number of the file that holds each fetch's text."""
    part_of: dict[str, int] = {}
    for number, part in enumerate(_in_parts(pages, articles, most_chars)):
        write_data(destination, f"{family}-text-{number}", part)
        part_of |= dict.fromkeys(part, number)
    return part_of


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
