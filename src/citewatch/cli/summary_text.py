"""The figures of a sample or a night, as lines for the terminal."""

from collections.abc import Iterator

from citewatch.cli.terminal import coloured
from citewatch.schemas.alerts import Standing
from citewatch.schemas.summaries import KindStanding, Totals
from citewatch.schemas.verdicts import VERDICT_OF, Kind, Outcome, Verdict
from citewatch.schemas.wording import counted, percent, rate_in_words, standing_in_words

_COLOURS = {Standing.UNDER: "green", Standing.OVER: "red"}


def summary_lines(summary: Totals, source: str) -> Iterator[str]:
    """`source` says which samples these are."""
    read = f"{counted(summary.duplicates, 'duplicate')}, {counted(summary.rejected, 'rejected row')}"
    yield f"{counted(summary.citations, 'citation')} ({read}), {source}"
    yield from _section("Was the quote on the page?", _attribution(summary))
    yield from _section("Could we read the page?", _reading(summary))
    yield from _section("Not judged", _refusals(summary))
    yield from _section("On the page, by the citation's age", _ages(summary))
    yield from _section("Did the model open the page?", _opened(summary))


def standing_lines(standings: dict[str, KindStanding], threshold: float, *, may_be_calm: bool = True) -> Iterator[str]:
    """A line for each kind. None is green while another is over, or unless the run `may_be_calm`."""
    if not standings:
        yield coloured(f"There is no rate to hold against the {threshold * 100:g}% threshold.", bold=True)
    may_be_calm &= all(stands.standing != Standing.OVER for stands in standings.values())
    for kind, stands in standings.items():
        colour = _COLOURS.get(stands.standing, "yellow") if may_be_calm or stands.standing != Standing.UNDER else None
        yield coloured(standing_in_words(kind, stands, threshold), colour, bold=True)


def _section(heading: str, lines: Iterator[str]) -> Iterator[str]:
    if body := [f"  {line}" for line in lines]:
        yield from ("", coloured(heading, bold=True), *body)


def _classes(summary: Totals, verdict: Verdict) -> Iterator[str]:
    outcomes = [f"{name} {count:,}" for name, count in summary.outcomes.items() if VERDICT_OF.get(name) == verdict]
    if outcomes:
        yield f"{verdict.replace('_', ' '):<12}{summary.verdicts[verdict]:>7,}  {', '.join(outcomes)}"


def _attribution(summary: Totals) -> Iterator[str]:
    yield from _classes(summary, Verdict.ON_PAGE)
    yield from _classes(summary, Verdict.NOT_ON_PAGE)
    if not summary.rates:
        yield "Not-on-page rate: no data. The log gives links and no quotes."
        yield "--claims checks the sentences of the answers that links are meant to back."
    for kind, rates in summary.rates.items():
        name = "Not-on-page rate" if kind == Kind.QUOTE else "Not-on-page rate of provider snippets"
        yield f"{name}: {rate_in_words(rates.not_on_page)}"
        if rates.without_artefacts.count != rates.not_on_page.count:
            yield f"  without provider artefacts: {rate_in_words(rates.without_artefacts)}"
    if summary.found_elsewhere:
        yield f"Found on another page, and still counted as failures: {summary.found_elsewhere:,}"


def _reading(summary: Totals) -> Iterator[str]:
    yield from _classes(summary, Verdict.UNREADABLE)
    rates = summary.headline
    if rates.unreadable.of:
        yield f"Unreadable share of {summary.kind}s: {rate_in_words(rates.unreadable)}"
    if rates.unreadable.count:
        between = f"between {percent(rates.at_least, 1)} and {percent(rates.at_most, 1)}"
        yield f"These are in no rate above. With them, it could lie anywhere {between}."
    if left := summary.outcomes.get(Outcome.NOT_ASKED, 0) + summary.link_health.get(Outcome.NOT_ASKED, 0):
        yield f"Not asked for, because their site's time was used up: {counted(left, 'citation')}."
        yield "A `run` leaves these to the next runs' second tries. For a `check`, raise --max-wait."
    if summary.link_health:
        yield "Bare links: " + ", ".join(f"{health} {count:,}" for health, count in summary.link_health.items())


def _refusals(summary: Totals) -> Iterator[str]:
    return _classes(summary, Verdict.REFUSED)


def _ages(summary: Totals) -> Iterator[str]:
    if len(summary.by_age) > 1:
        for bucket in summary.by_age:
            ages = f"{bucket.from_days}+" if bucket.to_days is None else f"{bucket.from_days} to {bucket.to_days}"
            yield f"{ages + ' days':<15}{rate_in_words(bucket.on_page)}"


def _opened(summary: Totals) -> Iterator[str]:
    opened = summary.opened
    if opened.never_opened.of:
        yield f"Never opened: {rate_in_words(opened.never_opened)}"
        yield f"Not on the page, if opened: {rate_in_words(opened.not_on_page_if_opened)}"
        yield f"Not on the page, if never opened: {rate_in_words(opened.not_on_page_if_not_opened)}"
