"""`review`: the audit of the judge, and of claims."""

import os
from collections.abc import Iterable
from typing import Any

from citewatch.api.arguments import Config, Day, StrPath, day_of
from citewatch.schemas.claim_reviews import ClaimReview, DrawnClaim, RecordedReviews
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.judgements import Judgement, Review
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.analysis import audit, claim_audit
from citewatch.tasks.configuration import load_settings
from citewatch.tasks.publish import worksheet
from citewatch.tasks.publish.json_lines import check_writable
from citewatch.warehouse.store import Store


def review(
    *,
    count: int = 20,
    seed: int = 0,
    sample: int | None = None,
    verdict: str | None = None,
    out: StrPath | None = None,
    config: Config = None,
    **settings: Any,
) -> list[Judgement]:
    """Draws judgements that have no review yet from the newest sample, failures first.

    `out` gets them as a CSV worksheet, to fill in and hand to `record_reviews`.
    """
    if count < 1:
        raise BadInputError(f"Cannot review {count} judgements. Ask for 1 or more.")
    if verdict not in (None, *Verdict):
        raise BadInputError(f"{verdict!r} is no verdict. Choose from: {', '.join(Verdict)}.")
    check_writable(out)
    store = Store.existing(load_settings(config, **settings).store)
    judgements = [Judgement.of_row(row) for row in audit.draw(store, count, seed, sample, verdict)]
    if out:
        worksheet.write_worksheet(os.fspath(out), judgements)
    return judgements


def record_reviews(
    reviews: Iterable[Review] | StrPath, *, reviewer: str | None = None, config: Config = None, **settings: Any
) -> int:
    """Records answers, or those in a worksheet, and returns how many were new. No verdict and no rate changes."""
    store = Store.existing(load_settings(config, **settings).store)
    if isinstance(reviews, str | os.PathLike):
        reviews = worksheet.read_worksheet(os.fspath(reviews))
    return audit.record(store, reviews, reviewer)


def review_claims(
    *,
    count: int = 50,
    seed: int = 0,
    first_day: Day = None,
    last_day: Day = None,
    out: StrPath | None = None,
    config: Config = None,
    **settings: Any,
) -> list[DrawnClaim]:
    """Draws a random sample of a period's claims that have no answer yet. Answer them in the order drawn.

    Without days it goes on with an unfinished review, or else takes the newest 7 days. `out` gets a CSV worksheet.
    """
    if count < 1:
        raise BadInputError(f"Cannot review {count} claims. Ask for 1 or more.")
    if abs(seed) >= 2**63:
        raise BadInputError(f"The seed {seed} is too large.")
    check_writable(out)
    if out:
        worksheet.refuse_to_overwrite(os.fspath(out))
    store = Store.existing(load_settings(config, **settings).store)
    claims = claim_audit.draw(store, count, seed, *(day_of(day) if day else None for day in (first_day, last_day)))
    if out:
        worksheet.write_claim_worksheet(os.fspath(out), claims)
    return claims


def record_claim_reviews(
    reviews: Iterable[ClaimReview] | StrPath, *, reviewer: str | None = None, config: Config = None, **settings: Any
) -> RecordedReviews:
    """Records answers on drawn claims, or those in a worksheet, and gives the rate of their periods as it then is."""
    store = Store.existing(load_settings(config, **settings).store)
    if isinstance(reviews, str | os.PathLike):
        reviews = worksheet.read_claim_worksheet(os.fspath(reviews))
    answers = list(reviews)
    new = claim_audit.record(store, answers, reviewer)
    periods = sorted({answer.period for answer in answers})
    return RecordedReviews(new, [claim_audit.unsupported_rate(store, period) for period in periods])
