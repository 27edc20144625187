"""A judgement's evidence, as lines for the terminal."""

import json
from collections.abc import Iterator

from citewatch.cli.terminal import coloured, one_line
from citewatch.schemas.judgements import Judgement
from citewatch.schemas.verdicts import Verdict

_COLOURS = {Verdict.ON_PAGE: "green", Verdict.NOT_ON_PAGE: "red", Verdict.UNREADABLE: "yellow", Verdict.REFUSED: None}


def evidence_lines(judgement: Judgement) -> Iterator[str]:
    heading = coloured(f"{judgement.verdict}/{judgement.outcome}", _COLOURS[judgement.verdict], bold=True)
    yield f"{heading}  {one_line(judgement.url)}"
    facts = {
        "quote": judgement.quote,
        "page says" if judgement.verdict == Verdict.ON_PAGE else "closest": judgement.passage,
        "diff": _marked(judgement.diff) if judgement.diff else None,
        "note": judgement.note,
        "artefact": "a search provider's rendering, or tied to its source by a guess" if judgement.artefact else None,
        "link": judgement.passage_link,
        "page": _page(judgement),
        "rule": judgement.rule
        + ("" if judgement.match_fraction is None else f", {int(round(judgement.match_fraction * 100, 6))}% matches"),
    }
    yield from (f"  {name:<10} {one_line(fact)}" for name, fact in facts.items() if fact)


def _marked(diff: str) -> str:
    """The diff as `git diff --word-diff` marks it: [-the page's words-]{+the quote's+}."""
    return " ".join(
        page if page == quote else (f"[-{page}-]" if page else "") + (f"{{+{quote}+}}" if quote else "")
        for page, quote in json.loads(diff)
    )


def _page(judgement: Judgement) -> str | None:
    if judgement.page_sha256 is None:
        return None
    place = f"PDF page {judgement.pdf_page}, " if judgement.pdf_page else ""
    return f"{place}{judgement.page_chars:,} characters, sha256 {judgement.page_sha256}"
