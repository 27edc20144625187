"""The page's sentences, and its names for things."""

import re
from datetime import date

from citewatch.schemas.alerts import Standing
from citewatch.schemas.dashboard_links import dashboard_fragment
from citewatch.schemas.drift import QuoteHistory
from citewatch.schemas.settings.logs import SOURCE_LABEL
from citewatch.schemas.summaries import AgeBucket, NightSummary
from citewatch.schemas.verdicts import Outcome
from citewatch.schemas.wording import counted, percent, rate_in_words

STANDINGS = {
    Standing.NO_DATA: "No data",
    Standing.INCONCLUSIVE: "? Inconclusive",
    Standing.UNDER: "✓ Not over the threshold",
    Standing.OVER_UNPROVEN: "! Over the threshold, unproven",
    Standing.OVER: "▲ Over the threshold",
}
NOT_UP_TO_DATE = "! Not up to date"
HISTORIES = {
    "held": "Held: every readable copy of the page has the quote.",
    "removed": "Removed: the page once had the quote, and no longer has.",
    "appeared": "Appeared: the page has the quote now, and once had not.",
    "never_there": "Never there: no copy has the quote, and one is from within 2 days of the citation.",
    "unknown": "Unknown: we have no readable copy from the time of the citation.",
    "rotted": "Rotted: there once was a page at this address.",
    "possibly_invented": "Possibly invented: no archive that was asked ever had a page at this address.",
}
MEANINGS: dict[str, str] = {
    Outcome.VERBATIM: "word for word",
    Outcome.SPLIT: "across a footnote mark or the like",
    Outcome.REFORMATTED: "only case or markup differs",
    Outcome.ELIDED: "with marked omissions",
    Outcome.ALTERED: "a word or number differs",
    Outcome.MOSTLY_MISSING: "under half matches",
    Outcome.MISSING: "nothing matches",
    Outcome.ROBOTS_UNREADABLE: "robots.txt could not be read",
    Outcome.NO_SUCH_HOST: "the host does not exist",
    Outcome.NOT_ASKED: "the site's time in the run was used up",
    Outcome.NO_DOCUMENT: "no such file in the folders of documents",
    Outcome.NETWORK: "no connection",
    Outcome.INTERNAL_ERROR: "a fault in citewatch, not in the site",
    Outcome.SOFT_404: "says that the page is gone",
    Outcome.ENTRY_GATE: "asks for an age, country or language first",
    Outcome.WRAPPER: "only a frame, viewer or abstract of the document",
    QuoteHistory.HELD: "on every readable copy",
    QuoteHistory.REMOVED: "once there, and now gone",
    QuoteHistory.APPEARED: "there now, and once not",
    QuoteHistory.NEVER_THERE: "not there, even at the time",
    QuoteHistory.UNKNOWN: "no readable copy from the time",
    "http_401": "wants a login",
    "http_402": "wants payment",
    "http_403": "the site refused us",
    "http_404": "no such page",
    "http_410": "gone",
    "http_429": "too many requests",
    "http_451": "blocked for legal reasons",
}


def lead_sentence(summary: NightSummary, threshold: float) -> str:
    """It is about the headline's kind, unless only the other kind is over the threshold, or has anything to judge."""
    alike = (kind for kind, stands in summary.standings.items() if stands.standing == summary.standing)
    kind = next(alike, summary.kind)
    rates = summary.rates.get(kind, summary.headline)
    rate, unreadable, standing = rates.not_on_page, rates.unreadable, summary.standing
    if rate.share is None:
        if unreadable.of:
            return f"There is no rate: of {counted(unreadable.of, kind)} cited, no page could be read."
        if summary.rates:
            return f"Every {kind} was too short to judge, or in another language than its page, so there is no rate."
        return f"The log gave {counted(summary.citations, 'link')} and no quotes, so there is no rate."
    limit = f"the {threshold_words(threshold)} threshold"
    if standing == Standing.OVER:
        ending = f"over {limit}" if rate.share > threshold else f"and recent nights together are over {limit}"
    elif standing == Standing.OVER_UNPROVEN:
        over = "over" if rate.share > threshold else "and recent nights together are over"
        ending = f"{over} {limit} but without enough evidence for an alert"
    elif standing == Standing.INCONCLUSIVE:
        ending = f"but that is too few to hold against {limit}"
    else:
        ending = f"within {limit}" if rate.share <= threshold else f"but recent nights together are within {limit}"
    were = "was not on its page" if rate.count == 1 else "were not on their pages"
    checked = f"{rate.count:,} of the {counted(rate.of, kind)} that we could check"
    return f"{checked} {were}: {percent(rate.share)}, {ending}."


def others_over(summary: NightSummary) -> list[tuple[str, str]]:
    """What else is over its limit, in dead links or in one source: a sentence, and the link to the failures."""
    over = []
    if summary.dead_link_standing and summary.dead_link_standing.standing == Standing.OVER:
        sentence = f"Dead links are over their limit: {rate_in_words(summary.dead_link_rate)}."
        over.append((sentence, dashboard_fragment(summary.day, failures="dead_link")))
    for name, source in summary.sources.items():
        labels = {SOURCE_LABEL: name}
        for kind, stands in source.standings.items():
            if stands.standing == Standing.OVER:
                limit = threshold_words(source.threshold)
                sentence = f"The {kind}s of {name} are over its {limit} threshold: {rate_in_words(stands.pooled_rate)}."
                over.append(
                    (sentence, dashboard_fragment(summary.day, failures="not_on_page", kind=kind, labels=labels))
                )
        if source.dead_link_standing and source.dead_link_standing.standing == Standing.OVER:
            sentence = f"The dead links of {name} are over its limit: {rate_in_words(source.dead_link_rate)}."
            over.append((sentence, dashboard_fragment(summary.day, failures="dead_link", labels=labels)))
    return over


def threshold_words(threshold: float) -> str:
    return f"{threshold * 100:g}%"


def spoken(name: str) -> str:
    """An id as words for people: `HTTP 403` for `http_403`."""
    return re.sub("^(http|pdf|tls)", lambda initials: initials[0].upper(), name.replace("_", " "))


def day_words(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def ages(bucket: AgeBucket) -> str:
    return f"{bucket.from_days}+ days" if bucket.to_days is None else f"{bucket.from_days} to {bucket.to_days} days"
