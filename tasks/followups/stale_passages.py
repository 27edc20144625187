"""After a re-check, looks whether the passages that supported claims are still on their pages."""

from itertools import islice

from citewatch.schemas.tables import ALL_SUPPORTS, PASSAGE_RECHECKS
from citewatch.tasks.checks.quote.forms import strict_form
from citewatch.tasks.checks.support.evidence import PIECES_JOINED_BY
from citewatch.tasks.followups.support import page_texts
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_PAGES_A_ROUND = 1000


def recheck_passages(store: Store, samples: tuple[int, int]) -> None:
    """Holds each supporting passage of these samples against its page's newest readable text."""
    if not store.snapshot().files_of(ALL_SUPPORTS.name):
        return
    rows: list[Row] = []
    with store.views(samples) as views:
        due = views.stream("steps/recheck/passages")
        while pages := list(islice(due, _PAGES_A_ROUND)):
            texts = page_texts(store, pages)
            for page in (page for page in pages if page["fetch_id"] in texts):
                text = strict_form(texts[page["fetch_id"]])
                for claim in page["claims"]:
                    pieces = claim.pop("support_passage").split(PIECES_JOINED_BY)
                    rows.append(claim | {"stale": not all(strict_form(piece) in text for piece in pieces)})
    store.commit("recheck", [store.write_rows(PASSAGE_RECHECKS, rows)])
