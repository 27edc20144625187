"""`review`."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import coloured, inert, say
from citewatch.schemas.verdicts import Verdict
from citewatch.schemas.wording import counted

if TYPE_CHECKING:
    from citewatch.schemas.judgements import Judgement, Review

_CHOICES = {"r": "right", "w": "wrong", "s": "skip", "q": "quit"}


@click.command()
@options.store
@click.option("--claims", is_flag=True, help="Review a random sample of claims, for the rate of unsupported ones.")
@click.option("--count", type=int, metavar="NUMBER", help="How many to draw. [default: 20, or 50 claims]")
@click.option("--seed", type=int, default=0, show_default=True, metavar="NUMBER", help="The seed of the draw.")
@click.option("--sample", type=int, metavar="NUMBER", help="The sample to draw from. [default: the newest]")
@click.option("--verdict", type=click.Choice([verdict.value for verdict in Verdict]), help="Draw only this verdict.")
@click.option("--first-day", metavar="YYYY-MM-DD", help="The claims' first day. [default: the newest 7 days]")
@click.option("--last-day", metavar="YYYY-MM-DD", help="The claims' last day.")
@click.option("--out", type=click.Path(), metavar="FILE", help="Write the draw as a CSV worksheet, and ask nothing.")
@click.option("--from", "filled_in", type=click.Path(), metavar="FILE", help="Record the answers in a worksheet.")
@click.option("--reviewer", metavar="NAME", help="Keep this name with the answers.")
@options.config
def review(
    claims: bool, filled_in: str | None, reviewer: str | None, store: str | None, config: str | None, **draw: Any
) -> None:
    """Audit the judge: say which judgements are right, and which are wrong.

    It draws judgements by seed, failures first, and shows their evidence. The dashboard counts the answers beside
    the headline. They change no verdict and no rate.

    With --claims it draws claims at random, and asks whether their pages support them. From 30 answers on, that gives
    the period's rate of unsupported claims. An unfinished review goes on where it stopped.

    \b
    Examples:
      citewatch review --store citewatch-store
      citewatch review --count 50 --out worksheet.csv
      citewatch review --from worksheet.csv
      citewatch review --claims
    """
    where: dict[str, Any] = {"store": store, "config": config}
    if filled_in and draw["out"]:
        raise click.UsageError("--out writes a worksheet and --from reads one. Give one of them.")
    draw = {name: value for name, value in draw.items() if value is not None}
    for name in sorted(draw.keys() & ({"sample", "verdict"} if claims else {"first_day", "last_day"})):
        why = "cannot go with --claims, whose draw is random over a period" if claims else "needs --claims"
        raise click.UsageError(f"--{name.replace('_', '-')} {why}.")
    if claims:
        from citewatch.cli.claim_review import review_claims

        review_claims(draw, filled_in, reviewer, where)
        return
    if filled_in:
        recorded = citewatch.record_reviews(filled_in, reviewer=reviewer, **where)
    elif "out" in draw:
        drawn, out = counted(len(citewatch.review(**draw, **where)), "judgement"), inert(draw["out"])
        say(f"Wrote {drawn} to {out}. Put right or wrong in `review`, and a reason in `why`.", file=sys.stderr)
        say(f"Then record them with: citewatch review --from {out}", file=sys.stderr)
        return
    elif judgements := citewatch.review(**draw, **where):
        # Each answer is recorded as it is given, so that an interruption loses none.
        recorded = sum(citewatch.record_reviews([one], reviewer=reviewer, **where) for one in _answers(judgements))
    else:
        say("Nothing in this sample is left to review.")
        return
    shown = " The dashboard shows them after the next `citewatch run` or `citewatch report`." if recorded else ""
    say(f"Recorded {counted(recorded, 'new review')}.{shown}")


def _answers(judgements: Sequence["Judgement"]) -> Iterator["Review"]:
    from citewatch.cli.evidence_text import evidence_lines
    from citewatch.schemas.judgements import Review

    for position, judgement in enumerate(judgements, 1):
        say("", coloured(f"{position} of {len(judgements)}", bold=True), *evidence_lines(judgement))
        try:
            choice = _choice()
            why = _reason() if choice == "wrong" else None
        except EOFError:
            say("")
            return
        if choice == "quit":
            return
        if choice != "skip":
            yield Review(judgement.citation_id, choice == "right", why, judgement.judge_version)


def _choice() -> str:
    while True:
        typed = input("Is this judgement [r]ight or [w]rong? Or [s]kip, [q]uit: ").strip().lower()
        if (choice := _CHOICES.get(typed, typed)) in _CHOICES.values():
            return choice


def _reason() -> str:
    while not (why := input("Why is it wrong? ").strip()):
        pass
    return why
