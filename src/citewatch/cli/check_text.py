"""Why a check passed or failed, for the terminal and for a pull request."""

from collections.abc import Iterator, Sequence

from citewatch.schemas.alerts import Standing
from citewatch.schemas.baselines import BaselineFigure, NewFailure
from citewatch.schemas.claim_wording import claim_lines
from citewatch.schemas.judgements import Judgement
from citewatch.schemas.outlines import Escape, OutlinePart
from citewatch.schemas.period_wording import FAILURES_OF
from citewatch.schemas.results import CheckResult
from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.verdicts import Kind, Verdict
from citewatch.schemas.wording import counted, percent, rate_in_words, standing_in_words

_HEADINGS = {0: "Citation check passed", 1: "Citation check failed", 4: "Citation check is inconclusive"}
_MOST_LISTED = 20
_MOST_CHARS = 300  # so that a comment on a pull request stays within GitHub's limit
_MOST_REFS = 3


def check_outline(result: CheckResult, escape: Escape) -> Iterator[OutlinePart]:
    yield conclusion(result, escape)
    yield OutlinePart(counted(result.citations, "citation"), list(_figures(result)))
    if result.baseline:
        yield from new_failures(result, escape)
        return
    misses = [_miss(each, escape) for each in result.judgements if each.verdict == Verdict.NOT_ON_PAGE]
    yield from _listing("Not on the page", misses)
    yield from dead_links(result, escape)


def conclusion(result: CheckResult, escape: Escape) -> OutlinePart:
    return OutlinePart(_HEADINGS[result.exit_status], list(_reasons(result, escape)))


def new_failures(result: CheckResult, escape: Escape) -> Iterator[OutlinePart]:
    failures = result.baseline.new_failures if result.baseline else []
    return _listing("New failures", [_failure(each, escape) for each in failures])


def dead_links(result: CheckResult, escape: Escape) -> Iterator[OutlinePart]:
    return _listing("Dead links", [f"{_cut(url, escape)}: {outcome}" for url, outcome in result.dead_links.items()])


def _reasons(result: CheckResult, escape: Escape) -> Iterator[str]:
    if result.threshold is not None:
        yield from (standing_in_words(*each, result.threshold) for each in result.standings.items())
    elif not result.baseline and (misses := result.verdicts[Verdict.NOT_ON_PAGE]):
        yield f"Not on the page: {misses:,}. Without --threshold or --baseline, one is enough to fail."
    elif not result.baseline and result.not_on_page_rate.of:
        yield f"Every {result.kind} that could be judged is on its page."
    if result.dead_link_standing and result.max_dead_links is not None:
        yield standing_in_words(Kind.LINK, result.dead_link_standing, result.max_dead_links)
    if result.baseline:
        yield from (_against_baseline(Kind(kind), figure) for kind, figure in result.baseline.figures.items())
        for kind in result.baseline.not_compared:
            if kind not in result.baseline.figures:
                yield f"The baseline has {kind}s, and this log has none that can be judged."
            elif result.baseline.figures[kind].before.of:
                yield f"The baseline judged under half of its {kind}s. Make it again."
        if result.baseline.has_other_judge:
            yield "The baseline was judged by another version of citewatch, or with other settings. Make it again."
    if result.support_failed:
        yield f"Not all claims were judged: {escape(result.support_failed)}"
    if result.is_mostly_rejected:
        yield f"Most of the log could not be read: {counted(result.rejected, 'row')}."
    judged, cited = result.not_on_page_rate.of, result.headline.unreadable.of
    if not cited:
        yield "No quote was judged: " + ("all were refused." if result.rates else "the log has only links.")
    elif judged * 2 < cited and result.standing != Standing.INCONCLUSIVE:
        yield f"Only {judged:,} of {counted(cited, result.kind)} could be judged, which is under half."
    if not cited and result.read_no_page:
        yield "No page could be read."


def _against_baseline(kind: Kind, figure: BaselineFigure) -> str:
    if not figure.before.of:
        return f"{FAILURES_OF[kind]}: {percent(figure.now.share)}, and the baseline has no rate to compare with."
    line = (
        f"{FAILURES_OF[kind]}: {'provably' if figure.is_worse else 'not provably'} worse than the baseline, "
        f"{percent(figure.now.share)} against {percent(figure.before.share)}. "
    )
    if figure.pairs:
        line += f"Of {counted(figure.pairs, 'pair')}, {figure.losses:,} got worse and {figure.gains:,} better. "
    if figure.least_rise is None:
        return line + "They are too few to show any rise."
    return line + f"The smallest rise that could have been seen is {figure.least_rise * 100:.1f} points."


def _figures(result: CheckResult) -> Iterator[str]:
    for kind, rates in result.rates.items():
        yield f"{FAILURES_OF[Kind(kind)]}: {rate_in_words(rates.not_on_page)}"
        if rates.unreadable.count:
            yield f"Unreadable, so not judged, of the {kind}s: {rate_in_words(rates.unreadable)}"
    yield f"{FAILURES_OF[Kind.LINK]}: {rate_in_words(result.dead_link_rate)}"
    if result.claims:
        yield from claim_lines(result.claims, result.unsupported_rate)
    if result.rejected:
        yield f"Log rows that could not be read: {result.rejected:,}"


def _miss(judgement: Judgement, escape: Escape) -> str:
    line = _failure(NewFailure(judgement.kind, judgement.url, judgement.quote, judgement.outcome, []), escape)
    return line + (f" ({_cut(judgement.note, escape)})" if judgement.note else "")


def _failure(failure: NewFailure, escape: Escape) -> str:
    what = "A dead link" if failure.quote is None else _cut(failure.quote, escape)
    refs = ", ".join(_cut(ref, escape) for ref in failure.refs[:_MOST_REFS])
    return f"{what} at {_cut(failure.url, escape)}: {failure.outcome}" + (f", in {refs}" if refs else "")


def _cut(text: str, escape: Escape) -> str:
    """A secret is masked before it is cut, as its first half might not be recognised."""
    return escape(text if len(text) <= _MOST_CHARS else mask_secrets(text)[: _MOST_CHARS - 1] + "…")


def _listing(heading: str, lines: Sequence[str]) -> Iterator[OutlinePart]:
    more = [f"… and {len(lines) - _MOST_LISTED:,} more. --out lists all."] if len(lines) > _MOST_LISTED else []
    if lines:
        yield OutlinePart(f"{heading}: {len(lines):,}", [*lines[:_MOST_LISTED], *more])
