"""What `rejudge` and `compare` found, as lines for the terminal."""

from collections.abc import Iterator

from citewatch.cli.support_text import paired_support_lines
from citewatch.cli.terminal import coloured, inert, one_line
from citewatch.schemas.comparisons import Comparison, Difference, PairedChanges, RejudgeResult, VerdictChange
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted, percent, rate_in_words

_MOST_LISTED = 10  # of what can only be good news
_LONGEST_QUOTE_CHARS = 200


def rejudge_lines(result: RejudgeResult) -> Iterator[str]:
    if result.fetches:
        yield f"Judged {counted(result.fetches, 'page')} again with judge {result.judge_version}."
    elif not result.missing:
        yield f"Every archived page is already judged by judge {result.judge_version}."
    if result.claims.claims:
        yield f"Judged {counted(result.claims.claims, 'claim')} with {one_line(result.claims.judge)}."
    if result.claims.failure:
        yield coloured(f"Not all claims were judged: {inert(result.claims.failure)}", "red")
    if result.pruned:
        yield f"Passed over {counted(result.pruned, 'pruned or erased page')}: the earlier judgements stand."
    if result.missing:
        yield coloured(f"The archive has lost {counted(result.missing, 'page')}. Run: citewatch verify", "red")
    if result.restated:
        moved = [each for each in result.restated if each.before != each.after]
        yield f"Restated {counted(len(result.restated), 'sample')}. The not-on-page rate changed in {len(moved):,}."
        for each in moved:
            yield f"  sample {each.sample}, {each.day}: {percent(each.before.share)} -> {rate_in_words(each.after)}"
    for each in result.stopped:
        yield coloured(f"The quality gate stopped the new counts of sample {each.sample}, {each.day}.", "red")
        yield from (f"  {inert(failed.message)}" for failed in each.stopped_by)
    if result.fetches or result.claims.claims:
        yield "`citewatch compare` lists what changed."
    yield f"Dashboard: {result.dashboard}"


def comparison_lines(comparison: Comparison) -> Iterator[str]:
    if comparison.sides or not comparison.claims:
        yield from _quote_lines(comparison)
    if comparison.claims:
        yield from [""] if comparison.sides else []
        yield from paired_support_lines(comparison.claims)


def _quote_lines(comparison: Comparison) -> Iterator[str]:
    if not comparison.sides:
        yield "Nothing to compare yet: that takes a citation that was judged twice, or two published samples."
        yield "Run `recheck`, `backfill` or `rejudge`, or name two sides with --periods, --samples or --models."
        return
    first, second = comparison.sides
    of_kind = "" if comparison.kind == Kind.QUOTE else " of provider snippets"
    yield coloured(f"Not-on-page rate{of_kind}: {one_line(first.name)}, then {one_line(second.name)}", bold=True)
    width = max(len(one_line(side.name)) for side in comparison.sides)
    for side in comparison.sides:
        unreadable = f"{side.unreadable_share.count:,} unreadable"
        yield f"  {one_line(side.name):<{width}}  {rate_in_words(side.not_on_page_rate)}, {unreadable}"
    yield ""
    if comparison.paired:
        yield from _paired(comparison.paired)
    else:
        yield f"Difference: {_in_words(comparison.difference)}."
        if change := comparison.difference:
            direction = "higher" if change.low > 0 else "lower" if change.high < 0 else None
            yield f"The second rate is {direction}." if direction else "The data do not show a difference."
    yield from (coloured(f"Warning: {inert(warning)}", "yellow") for warning in comparison.warnings)


def _paired(paired: PairedChanges) -> Iterator[str]:
    yield f"{counted(paired.pairs, 'citation')} could be judged on both sides."
    yield f"  gains   {len(paired.gains):>7,}  not on the page, then on it"
    yield f"  losses  {len(paired.losses):>7,}  on the page, then not"
    yield f"  net     {_in_words(paired.net)}"
    if paired.other_outcomes:
        yield f"{counted(paired.other_outcomes, 'more citation')} changed in outcome only."
    yield from _listed("Losses", paired.losses)
    yield from _listed("No longer judged, which is neither a gain nor a loss", paired.no_longer_judged)
    yield from _listed("Gains", paired.gains, _MOST_LISTED)
    yield from _listed("Newly judged, which is neither a gain nor a loss", paired.newly_judged, _MOST_LISTED)


def _listed(heading: str, changes: list[VerdictChange], most: int | None = None) -> Iterator[str]:
    if not changes:
        return
    yield from ("", coloured(f"{heading}: {len(changes):,}", bold=True))
    for change in changes[:most]:
        quote = one_line(change.quote or "")
        yield f"  {change.citation_id[:12]}  {change.outcome_before} -> {change.outcome_after}  {one_line(change.url)}"
        yield f"    “{quote[:_LONGEST_QUOTE_CHARS]}{'…' if len(quote) > _LONGEST_QUOTE_CHARS else ''}”"
        if change.note:
            yield f"    {one_line(change.note)}"
    if most and len(changes) > most:
        yield f"  and {len(changes) - most:,} more, which --json lists"


def _in_words(change: Difference | None) -> str:
    if change is None:
        return "no data"
    return f"{change.value * 100:+.2f} points (95% interval {change.low * 100:+.2f} to {change.high * 100:+.2f})"
