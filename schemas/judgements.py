"""What the judge says of a quote."""

from dataclasses import dataclass

from citewatch.schemas.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Finding:
    """The judge's answer for one quote on one page, with its evidence."""

    verdict: Verdict
    outcome: str
    rule: str
    match_fraction: float | None = None  # None where nothing was compared
    artefact: bool = False
    passage: str | None = None  # the page's own words: the match, or else the closest passage
    passage_link: str | None = None  # opens the page at the passage
    pdf_page: int | None = None
    diff: str | None = None  # JSON: a list of [the page's words, the quote's words], equal where they agree
    note: str | None = None  # one line: what differs, or what was seen instead of the page
