"""The figures of claims in words. The share that needs review is never called a rate of unsupported claims."""

from collections.abc import Iterator

from citewatch.schemas.summaries import LEAST_REVIEWS, ClaimFigures, UnsupportedRate
from citewatch.schemas.wording import counted, percent, rate_in_words

CLAIMS_QUESTION = "Does the page support the claim?"


def claim_lines(claims: ClaimFigures, rate: UnsupportedRate) -> Iterator[str]:
    yield unsupported_in_words(rate)
    if rate.share is None and claims.last_reviewed:
        yield f"Last reviewed: {estimate_in_words(claims.last_reviewed)}"
    yield f"Share that needs review, by the judge alone: {rate_in_words(claims.needs_review_share)}"
    if len(claims.judges) > 1:
        yield f"It mixes {len(claims.judges)} judges. `citewatch rejudge` puts all claims under one."
    if claims.not_judged:
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in claims.not_judged.items())
        yield f"In neither figure: {counted(sum(claims.not_judged.values()), 'claim')} ({reasons})."
    if claims.stale:
        yield f"Stale, as the supporting passage has left the page: {counted(claims.stale, 'claim')}."


def unsupported_in_words(rate: UnsupportedRate) -> str:
    if rate.share is not None:
        words = f"Unsupported rate: {estimate_in_words(rate)}"
    else:
        words = f"Unsupported rate: no data. It takes {LEAST_REVIEWS} reviews from `citewatch review --claims`"
        words += f", and {_days(rate)} has {rate.reviews}." if rate.reviews else "."
    if rate.unsure:
        words += f" Left out as unsure: {counted(rate.unsure, 'review')}."
    if rate.waiting:
        words += f" Not counted until the claims drawn before are answered: {counted(rate.waiting, 'review')}."
    return words


def estimate_in_words(rate: UnsupportedRate) -> str:
    interval = f"95% interval {percent(rate.low, 1)} to {percent(rate.high, 1)}"
    later = f" It does not cover {counted(rate.later_claims, 'claim')} that came after the draw."
    return (
        f"{percent(rate.share, 1)} of the {rate.claims:,} claims of {_days(rate)} ({interval}; "
        f"{rate.unsupported:,} unsupported in {rate.reviews:,} reviews).{later if rate.later_claims else ''}"
    )


def _days(rate: UnsupportedRate) -> str:
    return str(rate.first_day) if rate.first_day == rate.last_day else f"{rate.first_day} to {rate.last_day}"
