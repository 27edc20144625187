"""Reads an answer in markdown or plain text: its links, the quotations tied to them, and the sentences that cite them.

Only quoted text is a quote, unless the quotation marks belong to JSON or other data. All else is the model's own words.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from citewatch.tasks.ingest.answers.data import has_members, structured_answer
from citewatch.tasks.ingest.answers.marks import LABELLED_MARK, MARK, SOURCES_HEADING, with_marks, without_marks
from citewatch.tasks.ingest.answers.prose import BLOCK_START, Paragraph, is_only_links, paragraphs
from citewatch.tasks.ingest.answers.quotations import Quotation, quotations_in
from citewatch.tasks.ingest.answers.text import AnswerText, MarkTarget

_LINKS_AFTER_THE_END = re.compile(
    rf"""(?: (?<=[.!?。！？"”*])(?!\)) | (?<=[.!?]\)) )
    (?: [\s(),;] | {LABELLED_MARK} | [*_]{{0,2}}(?i:sources?)[*_]{{0,2}}:[^.!?]*+ ){{1,200}}+ \.?$""",
    re.VERBOSE,
)
_MARKUP = re.compile(r"^(?:#{1,6} |[-*+•] +|\d++[.)] )|\*\*|(?<!\w)[*_](?=\w)|(?<=[\w.])[*_](?!\w)|</a>|\u200b")


class AnswerReading(NamedTuple):
    urls: list[str]  # all that it cites
    quotations: list[Quotation]
    claims: dict[MarkTarget, list[str]]


def read_answer(answer: AnswerText, sources: Mapping[str, str], *, with_claims: bool = False) -> AnswerReading:
    """`sources` has the URL of each marker, where the log lists them apart from the answer."""
    quotations: list[Quotation] = []
    claims: list[tuple[MarkTarget, str]] = []
    if structured := structured_answer(str(answer)):
        prose, named = structured
        answer = AnswerText.of(prose)
        quotations += [Quotation(each.url, each.quote) for each in named if each.quote]
        claims += [(MarkTarget(each.url, each.quote), each.claim) for each in named if with_claims]
    lines, targets, footnoted = with_marks(answer, sources)
    parts = list(paragraphs(lines))
    for paragraph in parts:
        for quotation, offset in quotations_in(paragraph, targets):
            quotations.append(quotation)
            if with_claims:
                sentence = paragraph.text[slice(*paragraph.sentence_at(offset))]
                claims.append((MarkTarget(quotation.url, quotation.words), _as_claim(sentence)))
    if with_claims:
        claims += _claims(parts, targets)

    by_target: dict[MarkTarget, list[str]] = {}
    for target, claim in dict.fromkeys(claims):
        if target.url and claim:
            by_target.setdefault(target, []).append(claim)
    urls = filter(None, [*(target.url for target in targets), *footnoted])
    return AnswerReading(list(dict.fromkeys(urls)), quotations, by_target)


def _claims(parts: Iterable[Paragraph], targets: Sequence[MarkTarget]) -> Iterator[tuple[MarkTarget, str]]:
    """Each mark's sentence. A line of links alone cites the sentence before it, and a list of sources cites none."""
    last, claim, lists_sources = "", "", False
    for paragraph in parts:
        is_item = BLOCK_START.match(paragraph.text) is not None
        lists_sources = bool(SOURCES_HEADING.match(paragraph.text)) or (lists_sources and is_item)
        if lists_sources or has_members(paragraph.text):
            last = claim = ""
            continue
        for sentence in paragraph.sentences():
            if not is_only_links(sentence):
                last, claim = sentence, ""
            if numbers := MARK.findall(sentence):
                claim = claim or _as_claim(last)
                yield from ((targets[int(number)], claim) for number in numbers)


def _as_claim(sentence: str) -> str:
    words = without_marks(_LINKS_AFTER_THE_END.sub("", sentence.strip()))
    return " ".join(_MARKUP.sub("", words).split()).strip("| ")
