"""A few bare links with the sentences that cite them: true ones, faulty ones, and one whose page is later edited."""

import re
from collections.abc import Iterator
from datetime import date
from random import Random
from typing import NamedTuple

from citewatch.demo import stories
from citewatch.demo.citations import SITES, DemoCitation, make_citation
from citewatch.demo.web import Resource
from citewatch.schemas.verdicts import Outcome, http_outcome

_FATES = (*["true"] * 6, "wrong figure", "wrong figure", "invented", "edited", "blocked")
_SITES = [site for site in SITES if site.endswith("-gazette.test")][:4]


class DemoClaim(NamedTuple):
    citation: DemoCitation  # its quote is not logged
    claim: str
    later_page: Resource | None = None


def make_claims(day: date) -> Iterator[DemoClaim]:
    chance = Random(2)
    for fate in _FATES:
        outcome = http_outcome(403) if fate == "blocked" else Outcome.VERBATIM
        citation = make_citation(chance, chance.choice(_SITES), day, outcome)
        story = citation.story
        sentence = next(
            str(each) for each in story.sentences if re.search(r"\d", each.rest) and each != story.footnoted
        )
        wrong = re.sub(r"\d+", lambda figure: str(int(figure[0]) + 12), sentence)
        claims = {"wrong figure": wrong, "invented": stories.missing_quote(story, chance)}
        edited = Resource(story.rewritten(sentence, chance).html()) if fate == "edited" else None
        yield DemoClaim(citation, claims.get(fate, sentence), edited)
