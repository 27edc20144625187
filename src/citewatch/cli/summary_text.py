"""The figures of a sample or a night, as lines for the terminal."""

from collections.abc import Iterator

from citewatch.cli.terminal import coloured, inert
from citewatch.schemas.alerts import Standing
from citewatch.schemas.claim_wording import CLAIMS_QUESTION, claim_lines
from citewatch.schemas.summaries import KindStanding, NightSummary, Totals
from citewatch.schemas.verdicts import VERDICT_OF, Kind, Outcome, Verdict
from citewatch.schemas.wording import counted, percent, rate_in_words, standing_in_words

_COLOURS = {Standing.UNDER: "green", Standing.OVER: "red"}
_MOST_NAMED = 3


def summary_lines(summary: Totals, source: str) -> Iterator[str]:
    """`source` says which samples these are."""
    read = f"{counted(summary.duplicates, 'duplicate')}, {counted(summary.rejected, 'rejected row')}"
    read += f", {summary.ignored:,} on ignored sites" if summary.ignored else ""
    yield f"{counted(summary.citations, 'citation')} ({read}), {source}"
    yield from _section("Was the quote on the page?", _attribution(summary))
    yield from _section("Does the link lead anywhere?", _links(summary))
    if summary.claims:
        yield from _section(CLAIMS_QUESTION, claim_lines(summary.claims, summary.unsupported_rate))
    yield from _section("Could we read the page?", _reading(summary))
    yield from _section("Not judged", _refusals(summary))
    yield from _section("On the page, by the citation's age", _ages(summary))
    yield from _section("Did the model open the page?", _opened(summary))


def standing_lines(standings: dict[str, KindStanding], threshold: float, *, may_be_calm: bool = True) -> Iterator[str]:
    """A line for each kind. None is green while another is over, or unless the run `may_be_calm`."""
    if not standings:
        yield coloured(f"There is no rate to hold against the {threshold * 100:g}% threshold.", bold=True)
    may_be_calm &= all(stands.standing != Standing.OVER for stands in standings.values())
    yield from (standing_line(*each, threshold, may_be_calm=may_be_calm) for each in standings.items())


def standing_line(kind: str, stands: KindStanding, limit: float, *, may_be_calm: bool) -> str:
    colour = _COLOURS.get(stands.standing, "yellow") if may_be_calm or stands.standing != Standing.UNDER else None
    return coloured(standing_in_words(kind, stands, limit), colour, bold=True)


def limit_lines(night: NightSummary, max_dead_links: float) -> Iterator[str]:
    """How the dead links stand, and each source. A lone source has lines only where it is over its own limits."""
    links = night.dead_link_standing
    if links and (links.standing != Standing.INCONCLUSIVE or not night.standings):
        yield _red_if_over(standing_in_words(Kind.LINK, links, max_dead_links), links)
    for name, source in night.sources.items():
        if len(night.sources) > 1 or source.is_over:
            rates = f"not on the page {rate_in_words(source.not_on_page_rate)}"
            yield f"Source {inert(name)}: {rates}, dead links {rate_in_words(source.dead_link_rate)}"
            for kind, stands in source.standings.items():
                yield "  " + _red_if_over(standing_in_words(kind, stands, source.threshold), stands)
            if (own := source.dead_link_standing) and own.standing in (Standing.OVER, Standing.OVER_UNPROVEN):
                yield "  " + _red_if_over(standing_in_words(Kind.LINK, own, source.max_dead_links), own)


def _red_if_over(sentence: str, stands: KindStanding) -> str:
    return coloured(sentence, "red", bold=True) if stands.standing == Standing.OVER else sentence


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
    if not (summary.rates or summary.claims):
        yield "--claims checks the sentences of the answers that links are meant to back."
    for kind, rates in summary.rates.items():
        name = "Not-on-page rate" if kind == Kind.QUOTE else "Not-on-page rate of provider snippets"
        yield f"{name}: {rate_in_words(rates.not_on_page)}"
        if rates.without_artefacts.count != rates.not_on_page.count:
            yield f"  without artefacts: {rate_in_words(rates.without_artefacts)}"
    if summary.without_second_look:
        yield f"Misses that got no second look, in a browser or on a next page: {summary.without_second_look:,}"
    if summary.found_elsewhere:
        yield f"Found on another page, and still counted as failures: {summary.found_elsewhere:,}"


def _links(summary: Totals) -> Iterator[str]:
    links = summary.links
    yield f"Dead links: {rate_in_words(summary.dead_link_rate)}"
    for heading, outcomes in (("dead", links.dead), ("neither dead nor alive", links.neither)):
        if outcomes:
            yield f"  {heading}: " + ", ".join(f"{outcome} {count:,}" for outcome, count in outcomes.items())
    for heading, rates in (("site", links.by_site), *links.by_label.items()):
        worst = [f"{inert(name)} {rate.count:,} of {rate.of:,}" for name, rate in rates.items()][:_MOST_NAMED]
        if len(rates) > 1:
            yield f"  by {inert(heading)}: {', '.join(worst)}"
    if redirects := links.neither.get(Outcome.PROVIDER_REDIRECT):
        yield f"Not fetched: {counted(redirects, 'link')} through Gemini's redirects."
        yield "With the setting fetch.follow_provider_redirects, the publishers' pages would be fetched and checked."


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
