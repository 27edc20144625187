"""`review --claims`: asks whether drawn claims are supported, and prints the rate."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

import citewatch
from citewatch.cli.terminal import coloured, inert, one_line, say
from citewatch.schemas.claim_reviews import ClaimAnswer, ClaimReview, DrawnClaim, RecordedReviews, period_name
from citewatch.schemas.claim_wording import unsupported_in_words
from citewatch.schemas.wording import counted
from citewatch.tasks.analysis.claim_audit import archived_text
from citewatch.warehouse.store import Store

_QUESTION = "Does the page support all of the claim? [y]es, [n]o, [u]nsure; or see the [p]age, [q]uit: "
_ANSWERS = {"yes": ClaimAnswer.SUPPORTED, "no": ClaimAnswer.UNSUPPORTED, "unsure": ClaimAnswer.UNSURE}
_CHOICES = {typed: word for word in (*_ANSWERS, "page", "quit") for typed in (word, word[0])}


def review_claims(draw: dict[str, Any], filled_in: str | None, reviewer: str | None, where: dict[str, Any]) -> None:
    if filled_in:
        _say_recorded([citewatch.record_claim_reviews(filled_in, reviewer=reviewer, **where)])
        return
    claims = citewatch.review_claims(**draw, **where)
    if not claims:
        say("Every claim of this period has an answer.")
        return
    drawn = f"{counted(len(claims), 'claim')} of {period_name(*claims[0].period)}"
    if "out" in draw:
        options = [part for name, value in where.items() if value for part in (f"--{name}", value)]
        say(
            f"Wrote {drawn} to {inert(draw['out'])}. From the top down, put {', '.join(ClaimAnswer)} in `review`.",
            f"Then record them with: citewatch review --claims --from {inert(shlex.join([draw['out'], *options]))}",
            file=sys.stderr,
        )
        return
    say(f"{drawn}, drawn at random. The passage is only the closest one: see the page before you answer no.")
    answers = _answers(claims, Store(citewatch.load_settings(**where).store))
    # Each answer is recorded as it is given, so that an interruption loses none.
    _say_recorded([citewatch.record_claim_reviews([one], reviewer=reviewer, **where) for one in answers])


def _say_recorded(recorded: Sequence[RecordedReviews]) -> None:
    say(f"Recorded {counted(sum(each.new for each in recorded), 'new review')}.")
    for rate in recorded[-1].rates if recorded else ():
        say(unsupported_in_words(rate))


def _answers(claims: Sequence[DrawnClaim], store: Store) -> Iterator[ClaimReview]:
    for position, drawn in enumerate(claims, 1):
        say("", coloured(f"{position} of {len(claims)}", bold=True), *_evidence(drawn))
        while (choice := _choice()) not in _ANSWERS:
            if choice == "quit":
                return
            if choice == "page":
                click.echo_via_pager(_pages(drawn, store))
        yield drawn.answered(_ANSWERS[choice])


def _choice() -> str | None:
    try:
        return _CHOICES.get(input(_QUESTION).strip().lower())
    except EOFError:
        say("")
        return "quit"


def _evidence(drawn: DrawnClaim) -> Iterator[str]:
    pages = [
        fact for page in drawn.pages for fact in (("page", page.url), ("passage", page.passage or "none is close"))
    ]
    for name, fact in [("claim", drawn.claim), *pages, ("note", drawn.note)]:
        if fact:
            yield f"  {name:<8} {one_line(fact)}"


def _pages(drawn: DrawnClaim, store: Store) -> str:
    texts = (f"{page.url}\n\n{archived_text(store, page) or 'Its text is no longer archived.'}" for page in drawn.pages)
    return inert("\n\n".join([f"Claim: {drawn.claim}", *texts]))
