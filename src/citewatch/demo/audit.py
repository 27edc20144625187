"""A generated log and web with the counts of a published audit: 633 citations on 310 sites.

Only the pages and the log are made here. The counts come out when they are really fetched and judged.
"""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from random import Random

from citewatch.demo.citations import SITES, DemoCitation, make_citation
from citewatch.demo.web import Web
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.verdicts import Outcome, http_outcome

_SITES = 310
_OLDEST_DAYS = 22

# The audit's 90.5%, 91.0% and 87.4% by age are the verbatim shares of these.
_READABLE_BY_AGE_DAYS: dict[range, dict[str, int]] = {
    range(1, 8): {Outcome.VERBATIM: 143, Outcome.SPLIT: 5, Outcome.MOSTLY_MISSING: 9, Outcome.MISSING: 1},
    range(8, 15): {Outcome.VERBATIM: 244, Outcome.SPLIT: 8, Outcome.MOSTLY_MISSING: 15, Outcome.MISSING: 1},
    range(15, 23): {Outcome.VERBATIM: 76, Outcome.SPLIT: 4, Outcome.MOSTLY_MISSING: 6, Outcome.MISSING: 1},
}
_UNREADABLE: dict[str, int] = {
    http_outcome(403): 50,
    Outcome.PDF_WITHOUT_TEXT: 21,
    http_outcome(429): 12,
    Outcome.TIMEOUT: 11,
    http_outcome(401): 2,
    http_outcome(402): 2,
    http_outcome(404): 8,
    http_outcome(406): 1,
    http_outcome(410): 3,
    Outcome.NETWORK: 3,
    Outcome.TOO_LITTLE_TEXT: 3,
    Outcome.PAYWALL: 4,
}
_ARTEFACTS: dict[str, int] = {Outcome.MOSTLY_MISSING: 6, Outcome.MISSING: 2}

# How many sites treat every citation in this way. None has over two timeouts, so all those are waited for at once.
_SITES_THAT_ALWAYS: dict[str, int] = {http_outcome(403): 20, http_outcome(429): 4, Outcome.TIMEOUT: 7}
# The failures of the most cited sites; the other failures fall anywhere.
_CLUSTERED_FAILURES = (4, 3, 3, 2)


@dataclass(frozen=True, slots=True)
class Audit:
    citations: tuple[DemoCitation, ...]  # the oldest first

    def serve(self, web: Web) -> None:
        for citation in self.citations:
            web.serve(citation.url, citation.page)

    def write_log(self, path: Path) -> None:
        lines = (json.dumps(citation.log_row, ensure_ascii=False) + "\n" for citation in self.citations)
        path.write_text("".join(lines), encoding="utf-8")


@dataclass(slots=True)
class _AuditPlan:
    outcome: str
    age_days: int
    artefact: bool = False
    site: str = ""


def generate_audit(day: date, seed: int = 0) -> Audit:
    """Makes citations that are 1 to 22 days old on that day. Another seed gives other pages and the same counts."""
    chance = Random(seed)
    plans = [
        _AuditPlan(outcome, chance.choice(ages))
        for ages, counts in [*_READABLE_BY_AGE_DAYS.items(), (range(1, _OLDEST_DAYS + 1), _UNREADABLE)]
        for outcome in Counter(counts).elements()
    ]
    chance.shuffle(plans)
    for outcome, count in _ARTEFACTS.items():
        for plan in _with_outcome(plans, outcome)[-count:]:
            plan.artefact = True
    _assign_sites(plans, chance)
    citations = [
        make_citation(chance, plan.site, day - timedelta(plan.age_days), plan.outcome, artefact=plan.artefact)
        for plan in plans
    ]
    return Audit(tuple(sorted(citations, key=lambda citation: citation.cited_at)))


def fetch_settings(web: Web) -> FetchSettings:
    """The demo's fetch settings. It opens few connections, as both ends count against one limit on open files.

    Its failures never pass, so it skips the second try.
    """
    return FetchSettings(
        allow_private=True,
        resolve=web.resolve,
        connections=32,
        delay_s=0.05,
        timeout_s=8,
        total_timeout_s=8,
        max_wait_s=0,
    )


def _assign_sites(plans: list[_AuditPlan], chance: Random) -> None:
    sites = Random(0).sample(SITES, _SITES)  # a site keeps its habits whatever the seed
    for outcome, count in _SITES_THAT_ALWAYS.items():
        own, sites = sites[:count], sites[count:]
        for n, plan in enumerate(_with_outcome(plans, outcome)):
            plan.site = own[n % count]

    failures = iter(_with_outcome(plans, Outcome.MOSTLY_MISSING))
    for site, count in zip(sites, _CLUSTERED_FAILURES, strict=False):
        for _ in range(count):
            next(failures).site = site

    # Every site is cited once, and a few are cited often.
    rest = [plan for plan in plans if not plan.site]
    popular = chance.choices(sites, weights=[1 / (rank + 4) for rank in range(len(sites))], k=len(rest) - len(sites))
    for plan, site in zip(rest, sites + popular, strict=True):
        plan.site = site


def _with_outcome(plans: list[_AuditPlan], outcome: str) -> list[_AuditPlan]:
    return [plan for plan in plans if plan.outcome == outcome]
