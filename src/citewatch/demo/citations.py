"""One generated citation: its log row, and the page that makes it come out as intended."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from random import Random

from citewatch.demo import stories
from citewatch.demo.obstacles import OBSTACLES
from citewatch.demo.stories import Story
from citewatch.demo.web import Handler, Resource
from citewatch.schemas.verdicts import Outcome

_PLACES = """
    alder ashgrove bramble cinder copper elmstead fallow fenland garnet harbour heron juniper kestrel larkspur
    marram northgate osier quarry saltmarsh thistle
"""
_ENGLISH_KINDS = "courier digest dispatch gazette herald institute ledger notebook observer quarterly review wire"
_LANGUAGE_OF_KIND = dict.fromkeys(_ENGLISH_KINDS.split(), "en") | {
    "anzeiger": "de",
    "depeche": "fr",
    "diario": "es",
    "akhbar": "ar",
}
SITES = tuple(f"{place}-{kind}.test" for place in _PLACES.split() for kind in _LANGUAGE_OF_KIND)

MODELS = ("heron-2", "heron-2-mini", "tamarind-large")
PROVIDERS = ("lanternsearch", "quillfind")

# By outcome, and whether the quote is a provider's artefact.
_QUOTERS: dict[tuple[str, bool], Callable[[Story, Random], str]] = {
    (Outcome.VERBATIM, False): stories.verbatim_quote,
    (Outcome.SPLIT, False): stories.split_quote,
    (Outcome.MOSTLY_MISSING, False): stories.mostly_missing_quote,
    (Outcome.MOSTLY_MISSING, True): stories.mostly_missing_artefact,
    (Outcome.MISSING, False): stories.missing_quote,
    (Outcome.MISSING, True): stories.missing_artefact,
    **{(outcome, False): stories.verbatim_quote for outcome in OBSTACLES},
}


@dataclass(frozen=True, slots=True)
class DemoCitation:
    url: str
    quote: str
    cited_at: datetime
    labels: dict[str, str | bool]  # with the `ref`
    story: Story
    page: Resource | Handler
    intended: str  # the outcome that the page was built for. It is not in the log, and the judge never sees it.

    @property
    def log_row(self) -> dict[str, str | bool]:
        return {"quote": self.quote, "url": self.url, "timestamp": self.cited_at.isoformat(), **self.labels}


def make_citation(chance: Random, site: str, day: date, outcome: str, *, artefact: bool = False) -> DemoCitation:
    """A citation of a new page on one of `SITES`, made on that day."""
    story = stories.write_story(chance, _LANGUAGE_OF_KIND[site.removesuffix(".test").rpartition("-")[2]])
    path = f"{chance.choice(('news', 'reports', 'notes'))}/{day:%Y/%m}/{chance.getrandbits(32):08x}"
    is_failure = outcome in (Outcome.MOSTLY_MISSING, Outcome.MISSING)
    return DemoCitation(
        url=f"http://{site}/{path}{'.pdf' if outcome == Outcome.PDF_WITHOUT_TEXT else ''}",
        quote=_QUOTERS[outcome, artefact](story, chance),
        cited_at=datetime.combine(day, time(), UTC) + timedelta(seconds=chance.randrange(24 * 3600)),
        labels={
            "model": chance.choices(MODELS, weights=(5, 3, 2))[0],
            "provider": PROVIDERS[-1] if artefact else chance.choice(PROVIDERS),
            "opened": chance.random() < (0.3 if is_failure else 0.6),
            "ref": f"resp_{chance.getrandbits(48):012x}",
        },
        story=story,
        page=OBSTACLES[outcome](story) if outcome in OBSTACLES else Resource(story.html()),
        intended=outcome,
    )
