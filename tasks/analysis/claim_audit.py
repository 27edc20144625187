"""Draws claims for people to review, records their answers, and gives the rate of unsupported claims.

The rate holds only for a random sample. So a review counts for the period that it was drawn from, and only once every
claim before it in its draw is answered: whoever picks out the doubtful claims gets no rate.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from itertools import islice, takewhile

import pyarrow as pa

from citewatch.schemas.claim_reviews import ClaimAnswer, ClaimPage, ClaimReview, DrawnClaim, period_name
from citewatch.schemas.days import Days, days_between
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.summaries import LEAST_REVIEWS, UnsupportedRate
from citewatch.schemas.tables import CLAIM_DRAWS, CLAIM_REVIEWS
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views

_DEFAULT_PERIOD = timedelta(days=7)


@dataclass
class _PeriodAudit:
    """What has been drawn from one period, and answered."""

    draws: list[Row] = field(default_factory=list)  # oldest first
    answers: dict[str, Row] = field(default_factory=dict)  # by claim

    @property
    def counted(self) -> dict[str, str]:
        """The answers that form a random sample."""
        heads = (takewhile(self.answers.__contains__, draw["claim_ids"]) for draw in self.draws)
        return {claim_id: self.answers[claim_id]["answer"] for head in heads for claim_id in head}

    @property
    def frozen_until(self) -> datetime | None:
        """Claims that came after the first answered draw had no chance to be in it, so they stay out."""
        return min((each["frozen_until"] for each in self.draws if each["claim_ids"][0] in self.answers), default=None)

    @property
    def is_unfinished(self) -> bool:
        reviews = sum(answer != ClaimAnswer.UNSURE for answer in self.counted.values())
        return reviews < LEAST_REVIEWS or not self.answers.keys() >= set(self.draws[-1]["claim_ids"])


def _audits(store: Store) -> defaultdict[Days, _PeriodAudit]:
    audits: defaultdict[Days, _PeriodAudit] = defaultdict(_PeriodAudit)
    if store.snapshot().files_of(CLAIM_DRAWS.name):
        with store.views() as views:
            for draw in views.rows("reports/claims/draws"):
                audits[draw["first_day"], draw["last_day"]].draws.append(draw)
            for answer in views.rows("reports/claims/answers"):
                audits[answer["first_day"], answer["last_day"]].answers[answer["claim_id"]] = answer
    return audits


def claim_views(store: Store, days: Days) -> Views:
    """The published claims of these days."""
    with store.views(days=days) as views:
        samples = {row["sample"] for row in views.rows("reports/claims/samples")}
    return store.published().views(samples, days)


def draw(
    store: Store, count: int, seed: int, first_day: date | None = None, last_day: date | None = None
) -> list[DrawnClaim]:
    """The period's next claims without an answer. The draw is recorded, and the same seed takes it up again."""
    audits = _audits(store)
    period = _period(store, audits, first_day, last_day)
    audit = audits[period]
    with claim_views(store, period) as views:
        population = _within(_population(views, seed), audit.frozen_until)
        order = population["claim_id"].to_pylist()
        wanted = list(islice((claim_id for claim_id in order if claim_id not in audit.answers), count))
        evidence = views.rows("reports/claims/evidence", ids=wanted)
    claim_ids = order[: order.index(wanted[-1]) + 1] if wanted else []
    if claim_ids and not (audit.draws and audit.draws[-1]["claim_ids"] == claim_ids):
        row = {"first_day": period[0], "last_day": period[1], "seed": seed, "claim_ids": claim_ids}
        row |= {"drawn_at": datetime.now(UTC), "frozen_until": max(population["frozen_at"].to_pylist())}
        store.commit("review", [store.write_rows(CLAIM_DRAWS, [row])])
    return [
        DrawnClaim(row["claim_id"], period, row["claim"], row["note"], [ClaimPage(**page) for page in row["pages"]])
        for row in evidence
    ]


def _period(store: Store, audits: dict[Days, _PeriodAudit], first_day: date | None, last_day: date | None) -> Days:
    """Narrowed to the days that have claims. By default it is that of an unfinished review, or else the newest week."""
    days = days_between(first_day, last_day)
    if days is None:
        begun = {period: audit for period, audit in audits.items() if audit.answers and audit.draws}
        latest = max(begun, key=lambda period: begun[period].draws[-1]["drawn_at"], default=None)
        if latest and begun[latest].is_unfinished:
            rate = _rate(store, latest, begun[latest])
            if rate.reviews + rate.unsure + rate.waiting < rate.claims:
                return latest
        with store.views() as views:
            newest = views.row("reports/claims/newest_day")["day"]
        if newest is None:
            raise BadInputError(
                f"{store.folder.location} holds no judged claims. Claims are kept by: citewatch run --claims"
            )
        days = newest - _DEFAULT_PERIOD + timedelta(days=1), newest
    with claim_views(store, days) as views:
        first, last = views.row("reports/claims/days").values()
    if first is None:
        raise BadInputError("No claim of these days has been judged, so there is none to draw.")
    return first, last


def _population(views: Views, seed: int) -> pa.Table:
    return views.batches("reports/claims/population", seed=seed).read_all()


def _within(population: pa.Table, frozen_until: datetime | None) -> pa.Table:
    import pyarrow.compute as pc

    return population.filter(pc.field("frozen_at") <= frozen_until) if frozen_until else population


def record(store: Store, reviews: Iterable[ClaimReview], reviewer: str | None = None) -> int:
    """Records all the answers or none. Returns how many were new: an answer that is there already adds nothing."""
    audits, rows, now = _audits(store), [], datetime.now(UTC)
    for review in {(review.period, review.claim_id): review for review in reviews}.values():
        audit = audits[review.period]
        if not any(review.claim_id in draw["claim_ids"] for draw in audit.draws):
            raise BadInputError(
                f"{review.place or review.claim_id}: this claim was not drawn from {period_name(*review.period)} in "
                f"{store.folder.location}. Nothing was recorded."
            )
        answer = {"answer": ClaimAnswer(review.answer), "why": (review.why or "").strip() or None}
        if not answer.items() <= audit.answers.get(review.claim_id, {}).items():
            drawn = {"first_day": review.period[0], "last_day": review.period[1], "claim_id": review.claim_id}
            rows.append(drawn | answer | {"reviewer": reviewer, "reviewed_at": now})
    store.commit("review", [store.write_rows(CLAIM_REVIEWS, rows)])
    return len(rows)


def unsupported_rate(store: Store, period: Days) -> UnsupportedRate:
    """From the reviews that were drawn from just this period."""
    return _rate(store, period, _audits(store)[period])


def reviewed_rates(store: Store, until: date = date.max) -> Iterator[UnsupportedRate]:
    """The rate of each period that began by that day and has enough reviews, the newest period first."""
    audits = sorted(_audits(store).items(), key=lambda each: each[0][::-1], reverse=True)
    enough = ((period, audit) for period, audit in audits if period[0] <= until and len(audit.counted) >= LEAST_REVIEWS)
    return (rate for period, audit in enough if (rate := _rate(store, period, audit)).share is not None)


def _rate(store: Store, period: Days, audit: _PeriodAudit) -> UnsupportedRate:
    if not audit.answers:
        return UnsupportedRate(first_day=period[0], last_day=period[1])
    import numpy as np  # few stores have reviews of claims

    from citewatch.tasks.analysis.prediction_powered import prediction_powered_rate

    with claim_views(store, period) as views:
        everything = _population(views, seed=0)
    population, counted = _within(everything, audit.frozen_until), audit.counted
    answers = [counted.get(claim_id) for claim_id in population["claim_id"].to_pylist()]
    values: dict[str | None, float] = {ClaimAnswer.SUPPORTED: 0, ClaimAnswer.UNSUPPORTED: 1}
    rate = UnsupportedRate(
        first_day=period[0],
        last_day=period[1],
        claims=len(population),
        later_claims=len(everything) - len(population),
        reviews=sum(answer in values for answer in answers),
        unsupported=answers.count(ClaimAnswer.UNSUPPORTED),
        unsure=answers.count(ClaimAnswer.UNSURE),
        waiting=len(audit.answers) - len(counted),
    )
    if rate.reviews < LEAST_REVIEWS:
        return rate
    estimate = prediction_powered_rate(
        np.array([values.get(answer, np.nan) for answer in answers], float),
        population["prediction"].to_numpy(),
        population["site"].to_numpy(),
    )
    effective_reviews = estimate.of / estimate.design_effect
    return replace(
        rate, share=estimate.share, low=estimate.low, high=estimate.high, effective_reviews=effective_reviews
    )


def archived_text(store: Store, page: ClaimPage) -> str | None:
    """The text on which the claim was judged, unless it has been pruned or erased."""
    with store.views() as views:
        text: str | None = views.row("reports/claims/page_text", fetch_id=page.fetch_id)["text"]
    return text
