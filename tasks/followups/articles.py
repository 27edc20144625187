"""Finds the articles of stored pages, and tells whether a removed quote went with a change to the article."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from hashlib import sha256

from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ARTICLE_CHANGES
from citewatch.tasks.checks.quote.forms import strict_form
from citewatch.tasks.fetch.stored import stored_replies
from citewatch.tasks.reader_process import ReaderProcess
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views


def stored_articles(store: Store, settings: Settings, fetches: Sequence[Row]) -> Iterator[tuple[Row, str]]:
    """Each fetch with its reader view, less those with no body, no article or a page that breaks the reader."""
    if not fetches:
        return
    from citewatch.tasks.read.page import reader_views  # most commands need no parser

    with closing(ReaderProcess(settings)) as reader:
        for fetch, reply in stored_replies(store, fetches):
            if reply and isinstance(article := reader.run(reader_views, [reply])[0], str) and article:
                yield fetch, article


def compare_articles(store: Store, settings: Settings, views: Views) -> None:
    """Records `article_changed` for each removal in these views that does not have it yet."""
    removals = views.rows("steps/recheck/unread_removals")
    if not removals:
        return
    hashes = [body_sha256 for removal in removals for body_sha256 in removal.values()]
    fetches = views.rows("steps/recheck/fetches_of_bodies", hashes=hashes)
    digests = {
        fetch["body_sha256"]: sha256(strict_form(article).encode()).digest()
        for fetch, article in stored_articles(store, settings, fetches)
    }
    for removal in removals:
        before, after = digests.get(removal["before_sha256"]), digests.get(removal["after_sha256"])
        removal["article_changed"] = before != after if before and after else None
    store.commit("recheck", [store.write_rows(ARTICLE_CHANGES, removals)])
