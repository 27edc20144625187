"""Ties each quotation of a paragraph to its sources."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewatch.tasks.ingest.answers.marks import LABELLED_MARK, MARK
from citewatch.tasks.ingest.answers.prose import Paragraph, Quoted
from citewatch.tasks.ingest.answers.text import MarkTarget

_LOOK_BACK_CHARS = 600
_LOOK_AHEAD_CHARS = 3000
_MAX_SOURCES = 50

_RUN = re.compile(rf"{LABELLED_MARK}(?:(?:[\s,;()]|and\b)*+{LABELLED_MARK})*+")  # such as [1][2]
_GAP = re.compile(r"[\s.,;:*_(\[—–-]*+")
_CLOSING_MARK = re.compile(r"[\"”»“」\ue006][ ,(*_]*+$")
_ENDS_AS_QUESTION = re.compile(r"[?？]\W{0,3}$")
_REPEATS_THE_USER = re.compile(
    r"\b(?:you(?:['’](?:ve|re)| have| had| are| were| also| just)* (?:ask|said|wrote|mention|want|wonder|request)\w*"
    r"|your (?:\w+ )?(?:question|query|request|prompt)|I (?:searched|looked) (?:\w+ ){0,2}?(?:for|up))\b[^\"“”]{0,20}$",
    re.IGNORECASE,
)
_PUTS_A_QUESTION = re.compile(r"\b(?:you|I|we|questions?|answer\w*|wonder\w*)\b", re.IGNORECASE)
_REPORTS_SPEECH = re.compile(r"\b(?:ask(?:s|ed)|sa(?:ys|id)|wr(?:ites|ote))\b")


class Quotation(NamedTuple):
    url: str
    words: str
    alternatives: tuple[str, ...] = ()
    tied_by_guess: bool = False


def quotations_in(paragraph: Paragraph, targets: Sequence[MarkTarget]) -> Iterator[tuple[Quotation, int]]:
    """Each quotation that has a known source, with the offset at which it starts."""

    def urls_in(text: str) -> list[str]:
        return list(dict.fromkeys(targets[int(number)].url for number in MARK.findall(text)))[:_MAX_SOURCES]

    all_sources = urls_in(paragraph.text) if paragraph.quoted else []
    for quoted in paragraph.quoted:
        sentence = paragraph.sentence_at(quoted.start)
        if not (run := _run_of(quoted, paragraph.text, *sentence)):
            continue
        urls, is_guess = urls_in(run[0]), run.start() >= sentence[1]
        # The words may well be those of a marker whose source is unknown.
        if all(urls) and not _is_the_answers_own(quoted, paragraph.text, sentence[0], is_guess):
            others = [url for url in (all_sources if is_guess else urls) if url and url != urls[0]]
            yield Quotation(urls[0], quoted.words, tuple(others), is_guess), quoted.start


def _run_of(quoted: Quoted, text: str, sentence_start: int, sentence_end: int) -> re.Match[str] | None:
    """The marks that a quotation cites: right after it, earlier in its sentence, inside it, or later on."""
    if right_after := _run_right_after(quoted, text):
        return right_after
    sentence_start = max(sentence_start, quoted.start - _LOOK_BACK_CHARS)
    earlier = [None, *_RUN.finditer(text, sentence_start, quoted.start)][-1]
    # Marks that follow another quotation are that one's: “…” [1], while others say “…” in turn [2].
    is_taken = earlier and _CLOSING_MARK.search(text, sentence_start, earlier.start())
    rest = text[quoted.end : min(sentence_end, quoted.end + _LOOK_BACK_CHARS)]
    ends_with_mark = "\ue000" in rest and not re.search('["“«]', rest)
    if earlier and not is_taken and not ends_with_mark:
        return earlier
    return _RUN.search(text, quoted.start, quoted.end + _LOOK_AHEAD_CHARS) or earlier


def _run_right_after(quoted: Quoted, text: str) -> re.Match[str] | None:
    gap = _GAP.match(text, quoted.end)
    run = _RUN.match(text, gap.end()) if gap else None
    # A link with a label may as well open the next sentence or clause: “…”. [Others](…) differ.
    return None if run and run[0].startswith("\ue003") and re.match(r" \w", text[run.end() : run.end() + 2]) else run


def _is_the_answers_own(quoted: Quoted, text: str, sentence_start: int, is_guess: bool) -> bool:
    """Whether these are the user's words, or a question that the answer puts. A page's question is plainly cited."""
    lead = text[max(sentence_start, quoted.start - _LOOK_BACK_CHARS) : quoted.start]
    if _REPEATS_THE_USER.search(lead):
        return True
    if not _ENDS_AS_QUESTION.search(quoted.words + text[quoted.end : quoted.end + 1]):
        return False
    is_cited = not is_guess and (_run_right_after(quoted, text) or _REPORTS_SPEECH.search(lead))
    return not is_cited or _PUTS_A_QUESTION.search(lead) is not None
