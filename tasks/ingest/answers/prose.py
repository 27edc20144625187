"""Divides an answer with marks into paragraphs and sentences, and finds its quotations."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from citewatch.tasks.ingest.answers.data import has_members
from citewatch.tasks.ingest.answers.marks import ANY_MARK, LABELLED_MARK, without_marks

# Titles and scare quotes are short, and the judge would refuse a short quotation anyway.
_MIN_QUOTATION_WORDS = 8
_DENSE_SCRIPT = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")

BLOCK_START = re.compile(r" *+(?:#{1,6} |[-*+•] |\d++[.)] |\|)")
_ATTRIBUTION = re.compile(rf"[ *_(]*+(?:[-—–―]|sources?\b|{LABELLED_MARK}(?:{LABELLED_MARK}|[\W\d])*+$)", re.IGNORECASE)
_QUOTATION = re.compile(
    r"""(?<![A-Za-z0-9])"(?P<straight>(?!\s)[^"]++)(?<!\s)"(?![A-Za-z0-9])
    | „(?P<low>[^„“”]++)[“”]
    | “(?P<curly>(?:[^“”]++|“[^“”]*+”)++)”
    | «(?P<angled>[^«»]++)»
    | 「(?P<cornered>[^「」]++)」
    | (?<!\w)‘(?P<single>(?:[^‘’]++|’(?=\w))++)’
    | \ue005(?P<block>[^\ue005\ue006]++)\ue006""",
    re.VERBOSE,
)
# A `>` also sets off the model's own notes and summaries.
_CALLOUT = re.compile(
    r"""\[! | (?:\*\*|__)[^*_]{1,40}(?::(?:\*\*|__)|(?:\*\*|__):) | [\u2600-\u27bf\u2139\U0001f300-\U0001faff]
    | \W*+ (?:note|tip|warning|important|caution|disclaimer|summary|tl;?dr|bottom\ line|in\ short|key\ takeaways?)
      [*_]*+:""",
    re.VERBOSE | re.IGNORECASE,
)
# Where the quoted words of a block end: at a dash before a name, or at its closing links.
_BLOCK_END = re.compile(
    rf"""(?<=[.!?*_\ue001]) \ ?(?:[—–―]|--?)\ ? [A-Z\ue000\ue003*_].{{0,200}}$
    | (?: [\ (]{{0,3}} {LABELLED_MARK} [\ ),.]{{0,3}} ){{1,50}}+ $""",
    re.VERBOSE,
)
_ABBREVIATIONS = r"(?<![\s.(][A-Z])(?<!^[A-Z])(?<!\b(?:Mr|Ms|Dr|St|Jr|vs))(?<!\b(?:Mrs|e\.g|i\.e|Fig|Sen))(?<!\bProf)"
_SENTENCE_END = re.compile(
    rf"""(?: {_ABBREVIATIONS} [.!?] (?:["”’»)*_\ue006]|{ANY_MARK})*+ (?=\s|$) | [。！？] [”」]? )
    (?: [\s,]*+ (?: {ANY_MARK} | \((?:{LABELLED_MARK}[,;\ ]*+)++\) ) )*+
    (?! \s*+[a-z] )""",
    re.VERBOSE,
)
_ONLY_LINKS = re.compile(
    rf"(?:{LABELLED_MARK}|[\W_]|(?i:sources?)[*_]*+:[^.!?]*+|(?i:sources?|see|also|and|via|cf)\b)*+"
)


class Quoted(NamedTuple):
    """Words in quotation marks, or in a block quotation, and where they stand in their paragraph."""

    start: int
    end: int
    words: str


class Paragraph:
    def __init__(self, text: str) -> None:
        self.text = text
        self.quoted = [] if "\ue000" not in text or has_members(text) else list(_quoted_in(text))
        self._ends = self._sentence_ends()

    def sentences(self) -> Iterator[str]:
        return (self.text[start:end] for start, end in zip([0, *self._ends], self._ends, strict=False))

    def sentence_at(self, offset: int) -> tuple[int, int]:
        number = bisect_right(self._ends, offset)
        return self._ends[number - 1] if number else 0, self._ends[number]

    def _sentence_ends(self) -> list[int]:
        """No sentence ends inside a quotation, and links that stand alone belong to the sentence before them."""
        ends: list[int] = []
        for end in [*(stop.end() for stop in _SENTENCE_END.finditer(self.text)), len(self.text)]:
            before = bisect_right(self.quoted, (end,))
            if before and end < self.quoted[before - 1].end:
                continue
            if ends and is_only_links(self.text[ends[-1] : end]):
                ends.pop()
            ends.append(end)
        return ends


def is_only_links(text: str) -> bool:
    return _ONLY_LINKS.fullmatch(text) is not None


def paragraphs(lines: Iterable[str]) -> Iterator[Paragraph]:
    """Paragraphs and list items. A block quotation stays with the line that leads to it, and with its attribution."""
    paragraph: list[tuple[str, bool]] = []  # each line, and whether it holds the words of a block quotation
    after_gap = in_block_quotation = False
    for line in lines:
        is_quoted = line.lstrip().startswith(">")
        if not (content := line.lstrip("> \t").rstrip()):
            after_gap = True
            continue
        is_attribution = False
        if paragraph:
            last = paragraph[-1][0].rstrip("*_")
            is_led_to = last.endswith(":") and (is_quoted or content.lstrip("*_").startswith(('"', "“")))
            is_attribution = bool(
                (in_block_quotation or last.endswith(('"', "”")))
                and _ATTRIBUTION.match(content)
                and not _QUOTATION.search(content)
                and (in_block_quotation or not content.startswith("- ") or "source" in content[:12].lower())
            )
            starts_block = BLOCK_START.match(content) or last.startswith("#") or is_quoted != in_block_quotation
            if (after_gap or starts_block) and not is_led_to and not is_attribution:
                yield _joined(paragraph)
                paragraph = []
        paragraph.append((content, is_quoted and not is_attribution))
        after_gap, in_block_quotation = False, is_quoted
    yield _joined(paragraph)


def _joined(lines: list[tuple[str, bool]]) -> Paragraph:
    runs = [(" ".join(line for line, _ in run), is_quoted) for is_quoted, run in groupby(lines, itemgetter(1))]
    return Paragraph(" ".join(_enclosed(text) if is_quoted else text for text, is_quoted in runs))


def _enclosed(block: str) -> str:
    """Puts a block quotation's words in quotation marks of our own, unless it has some."""
    if _CALLOUT.match(block) or BLOCK_START.match(block) or any(_quoted_in(block)):
        return block
    end = found.start() if (found := _BLOCK_END.search(block)) else len(block)
    return f"\ue005{block[:end]}\ue006{block[end:]}"


def _quoted_in(text: str) -> Iterator[Quoted]:
    for match in _QUOTATION.finditer(text):
        words = without_marks(match[match.lastgroup or 0])
        if match["block"]:
            words = words.strip("*_ ")
        if len(_DENSE_SCRIPT.sub(" ", words).split()) + len(_DENSE_SCRIPT.findall(words)) / 2 >= _MIN_QUOTATION_WORDS:
            yield Quoted(*match.span(), words)
