"""Whether the article changed when a quote was removed, or only its surroundings, such as a news ticker."""

from collections.abc import Sequence

from citewatch.schemas.tables import ARTICLE_CHANGES
from citewatch.tasks.fetch.stored import stored_replies
from citewatch.warehouse.store import Store

_MOST_BYTES = 1 << 20  # readability runs here without a deadline


def compare_articles(store: Store, samples: Sequence[int], limit: int) -> None:
    """For the latest `limit` removals in these samples. Finding an article costs too much to do for them all."""
    with store.views((min(samples), max(samples))) as views:
        removals = views.rows("steps/recheck/unread_removals", samples=list(samples), limit=limit)
        if not removals:
            return
        hashes = [body_sha256 for removal in removals for body_sha256 in removal.values()]
        fetches = views.rows("steps/recheck/html_fetches", hashes=hashes, most_bytes=_MOST_BYTES)

    from citewatch.tasks.checks.quote.forms import strict_form
    from citewatch.tasks.read.article import article_text
    from citewatch.tasks.read.charsets import decode

    articles = {
        fetch["body_sha256"]: strict_form(article_text(decode(reply.body, reply.header("content-type"))))
        for fetch, reply in stored_replies(store, fetches)
        if reply
    }
    for removal in removals:
        before, after = articles.get(removal["before_sha256"]), articles.get(removal["after_sha256"])
        removal["article_changed"] = before != after if before and after else None
    store.commit("recheck", [store.write_rows(ARTICLE_CHANGES, removals)])
