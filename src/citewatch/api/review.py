"""`review`: the audit of the judge."""

import os
from collections.abc import Iterable
from typing import Any

from citewatch.api.arguments import Config, StrPath
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.judgements import Judgement, Review
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.analysis import audit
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
