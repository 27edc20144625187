"""A run's result for the terminal: the answer, then all that needs attention, on one screen unless it is verbose."""

from collections.abc import Iterator

from citewatch.cli.summary_text import limit_lines, standing_line, standing_lines, summary_lines
from citewatch.cli.terminal import coloured, inert, one_line
from citewatch.schemas.alerts import Standing
from citewatch.schemas.claim_wording import CLAIMS_QUESTION, claim_lines
from citewatch.schemas.results import RunResult
from citewatch.schemas.summaries import NightSummary
from citewatch.schemas.verdicts import Kind, Outcome, Verdict
from citewatch.schemas.wording import counted, percent, rate_in_words

_MOST_ALERTS = 4


def result_lines(result: RunResult, *, verbose: bool = False) -> Iterator[str]:
    yield from _stoppages(result)
    if night := result.night:
        if not result.is_new:
            yield f"Nothing is new. This is the night of {result.day} again."
        yield from _all_figures(result, night) if verbose else _answer(result, night)
    elif not result.citations:
        yield "No citations have arrived yet."
    warnings = [coloured(f"Warning: {one_line(warning)}", "yellow") for warning in _warnings(result)]
    if ending := [*_open_ends(result), *warnings, *_alerts(result, len(result.alerts) if verbose else _MOST_ALERTS)]:
        yield from ("", *ending)
    if result.dashboard:
        yield from ("", f"Dashboard: {inert(result.dashboard)}")


def _stoppages(result: RunResult) -> Iterator[str]:
    if result.stopped_by:
        yield coloured("The quality gate stopped publication:", "red", bold=True)
        yield from (f"  {inert(check.message)}" for check in result.stopped_by)
    if result.damaged_files:
        yield coloured(f"Lost or damaged files in the store: {len(result.damaged_files):,}.", "red", bold=True)
        yield "  Their rows are left out. Restore them, or run: citewatch verify --repair"
    if result.unfetched_urls:
        yield coloured(f"Our own network is down: {result.unfetched_urls:,} pages were not fetched.", "red", bold=True)
        yield "  Their figures are not published. The next run fetches them."


def _may_be_calm(result: RunResult) -> bool:
    return result.is_new and result.exit_status == 0 and not result.logs_gone


def _all_figures(result: RunResult, night: NightSummary) -> Iterator[str]:
    yield from standing_lines(night.standings, result.threshold, may_be_calm=_may_be_calm(result))
    yield from limit_lines(night, result.max_dead_links)
    source = f"sample {result.sample_sha256}"
    if len(night.samples) > 1:
        source = f"in {len(night.samples)} samples of {night.day}. The newest has {result.citations:,}: {source}"
    yield from ("", *summary_lines(night, source))


def _answer(result: RunResult, night: NightSummary) -> Iterator[str]:
    """Whatever is over its limit comes first."""
    figures = [(night.standings.get(kind), list(_quotes(result, night, kind))) for kind in night.rates]
    figures.append((night.dead_link_standing, list(_dead_links(result, night))))
    yield from _sources(night, (Standing.OVER,))
    for _, lines in sorted(figures, key=lambda each: not (each[0] and each[0].standing == Standing.OVER)):
        yield from lines
    if not night.rates:
        yield "Not-on-page rate: no data. The log gives links and no quotes."
    if night.claims:
        yield coloured(CLAIMS_QUESTION, bold=True)
        yield from (f"  {line}" for line in claim_lines(night.claims, night.unsupported_rate))
    elif not night.rates:
        yield "  --claims checks the sentences of the answers that links are meant to back."
    yield from _sources(night, (Standing.OVER_UNPROVEN, Standing.INCONCLUSIVE))
    rates = night.headline
    if rates.unreadable.count:
        unreadable = f"{rates.unreadable.count:,} of {counted(rates.unreadable.of, night.kind)}"
        between = f"{percent(rates.at_least, 1)} to {percent(rates.at_most, 1)}"
        yield f"Unreadable: {unreadable}. With them, the rate could be {between}."
    beside = {"repeated": night.duplicates, "on ignored sites": night.ignored}
    refused = night.verdicts[Verdict.REFUSED] - sum(night.link_health.values())
    counts = [counted(night.citations, "citation") + (f" ({refused:,} refused)" if refused > 0 else "")]
    counts += [f"{count:,} more {words}" for words, count in beside.items() if count]
    yield f"Night of {night.day}: {', '.join(counts)}. --verbose has the rest."


def _quotes(result: RunResult, night: NightSummary, kind: str) -> Iterator[str]:
    rates, name = night.rates[kind], "Not-on-page rate" if kind == Kind.QUOTE else f"Not-on-page rate of {kind}s"
    yield coloured(f"{name}: {rate_in_words(rates.not_on_page)}", bold=True)
    if stands := night.standings.get(kind):
        yield "  " + standing_line(kind, stands, result.threshold, may_be_calm=_may_be_calm(result))
    if artefacts := rates.not_on_page.count - rates.without_artefacts.count:
        yield f"  It is {percent(rates.without_artefacts.share)} without {counted(artefacts, 'artefact')}."


def _dead_links(result: RunResult, night: NightSummary) -> Iterator[str]:
    yield coloured(f"Dead links: {rate_in_words(night.dead_link_rate)}", bold=True)
    stands = night.dead_link_standing
    if stands and (stands.standing in (Standing.OVER, Standing.OVER_UNPROVEN) or not night.standings):
        yield "  " + standing_line(Kind.LINK, stands, result.max_dead_links, may_be_calm=_may_be_calm(result))


def _sources(night: NightSummary, standings: tuple[Standing, ...]) -> Iterator[str]:
    """A line for each of these standings, with the sources that have it. A lone source on the usual limits has none."""
    words = {
        Standing.OVER: "Sources over their limit",
        Standing.OVER_UNPROVEN: "Sources over their limit, without enough evidence for an alert",
        Standing.INCONCLUSIVE: "Sources with too few quotes judged to tell",
    }
    for standing in standings:
        named = []
        for name, source in night.sources.items():
            own = {f"{kind}s not on the page": stands for kind, stands in source.standings.items()}
            whole = [each.standing for each in (*night.standings.values(), night.dead_link_standing) if each]
            if source.dead_link_standing and standing != Standing.INCONCLUSIVE:
                own["links dead"] = source.dead_link_standing
            for what, stands in own.items():
                if stands.standing == standing and (len(night.sources) > 1 or standing not in whole):
                    figure = f"{stands.pooled_rate.count:,} of {stands.pooled_rate.of:,} {what}"
                    named.append(f"{one_line(name)} ({figure})")
        if named:
            yield coloured(f"{words[standing]}: {', '.join(named)}", "red" if standing == Standing.OVER else "yellow")


def _open_ends(result: RunResult) -> Iterator[str]:
    """What the figures leave out, or what may yet change them."""
    night = result.night or result
    if night.rejected:
        yield f'Not read: {counted(night.rejected, "log row")}. See why with: citewatch sql "FROM rejects"'
    if result.urls_to_try_again:
        yield f"Left to the next runs' second tries: {counted(result.urls_to_try_again, 'page')}."
    if night.without_second_look:
        yield f"Failures with no second look, in a browser or on a next page: {night.without_second_look:,}."
    if redirects := night.links.neither.get(Outcome.PROVIDER_REDIRECT):
        yield f"{counted(redirects, 'Gemini link')} not fetched: fetch.follow_provider_redirects would check them."
    if result.restated:
        changes = (
            f"{each.day} from {percent(each.before.share)} to {percent(each.after.share)}" for each in result.restated
        )
        yield f"Second tries or late rows changed earlier rates: {', '.join(changes)}."


def _warnings(result: RunResult) -> Iterator[str]:
    yield from result.step_failures
    yield from (check.message for check in result.gate if not (check.hard or check.passed))


def _alerts(result: RunResult, most: int) -> Iterator[str]:
    for alert in result.alerts[:most]:
        yield f"Alert {one_line(alert.key)}{' (muted)' if alert.muted_until else ''}: {one_line(alert.title)}"
    if rest := result.alerts[most:]:
        yield "More alerts: " + ", ".join(f"{one_line(alert.key)} {alert.state}" for alert in rest)
