"""Draws judgements to review, and records the answers."""

from collections.abc import Iterable
from datetime import UTC, datetime

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.judgements import Review
from citewatch.schemas.tables import REVIEWS
from citewatch.tasks.samples import closed_samples
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row


def draw(store: Store, count: int, seed: int, sample: int | None = None, verdict: str | None = None) -> list[Row]:
    """Rows of `judgements` that have no review yet, from one sample: by default the newest."""
    with store.published().views(closed_samples(store, sample)[-1]) as views:
        return views.rows("reports/review/draw", count=count, seed=seed, verdict=verdict)


def record(store: Store, reviews: Iterable[Review], reviewer: str | None = None) -> int:
    """Records all the answers or none. Returns how many were new: an answer that is there already adds nothing."""
    newest = {review.citation_id: review for review in reviews}
    with store.views() as views:
        span = views.row("reports/review/samples_of", ids=list(newest))
    with store.published().views((span["first"], span["last"])) as views:
        judged = {row["citation_id"]: row for row in views.rows("reports/review/answered", ids=list(newest))}
    rows = []
    now = datetime.now(UTC)
    for review in newest.values():
        judgement = _judgement_of(review, judged)
        why = (review.why or "").strip() or None
        if (review.is_right, why) != (judgement["was_right"], judgement["was_why"]):
            rows.append(judgement | {"is_right": review.is_right, "why": why, "reviewer": reviewer, "reviewed_at": now})
    store.commit("review", [store.write_rows(REVIEWS, rows)])
    return len(rows)


def _judgement_of(review: Review, judged: dict[str, Row]) -> Row:
    judgement = judged.get(review.citation_id)
    if judgement is None:
        cause = f"the store has no judgement of the citation {review.citation_id!r}"
    elif review.judge_version not in (None, judgement["judge_version"]):
        cause = f"the citation has been judged again since, by {judgement['judge_version']}. Draw it anew"
    elif not (review.is_right or (review.why or "").strip()):
        cause = "a judgement that is wrong needs a reason in `why`"
    else:
        return judgement
    raise BadInputError(f"{review.place or review.citation_id}: {cause}. Nothing was recorded.")
