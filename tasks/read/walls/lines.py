"""A text as the wall rules see it: which lines are prose, and which are notices to the reader."""

import re
from collections import defaultdict
from collections.abc import Iterator

from citewatch.tasks.read.language import weighted_chars
from citewatch.tasks.read.walls.phrases import Sign, find_phrases, fold

_HEADING_ONLY = {
    Sign.FILLER,
    Sign.STATUS_404,
    Sign.WELCOME,
    Sign.ERROR,
    Sign.BLOCKED,
    Sign.LOGIN,
    Sign.PLACEHOLDER,
    Sign.CONSENT_HEADING,
    Sign.GATE,
}
# Everyday words, such as "page" and "account". They count only beside another sign, so only there are they sought.
_EVERYDAY = frozenset({Sign.THING, Sign.MEMBER})
_LINE_SIGNS = frozenset(Sign) - _HEADING_ONLY - _EVERYDAY
_ALL_SIGNS = frozenset(Sign)
_BOILERPLATE = frozenset({Sign.CONSENT, Sign.SMALL_PRINT, Sign.LOCKED, Sign.OFFER})

_MIN_PROSE_CHARS = 60
_MIN_DENSE_PROSE_CHARS = 24
_MAX_NOTICE_CHARS = 320
_MAX_BOILERPLATE_CHARS = 1500
_MAX_HEADING_CHARS = 120

_SENTENCE_END = re.compile(r"[.!?…:][\s\"'”’“»)]|\.\[|[.!?…:]$|[。！？।؟۔\u0e01-\u0e2e]")  # Thai has no stops
_CUT_SHORT = ("...", "…", "...]", "…]", "...)", "…)")
HEADING_SEPARATOR = re.compile(r"\s[-/]\s|[|:–—―·•»«｜：_]")


class TextLines:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.signs = _signs_by_line(text)
        self._all_signs = set().union(*self.signs.values())
        weigh = len if weighted_chars(text) == len(text) else weighted_chars
        fewest = _MIN_PROSE_CHARS if weigh is len else _MIN_DENSE_PROSE_CHARS
        self.prose = {  # line number → weighted length
            number: chars
            for number, line in enumerate(self.lines)
            if len(line) >= fewest
            and (chars := weigh(line)) >= _MIN_PROSE_CHARS
            and (line[-1] == "." or _SENTENCE_END.search(line))
            and not (number in self.signs and self.is_boilerplate(number))
        }
        self.prose_chars = sum(self.prose.values())
        self.longest_run_chars = max(self._runs(), default=0)

    def is_boilerplate(self, number: int) -> bool:
        signs = self.signs.get(number)
        return bool(signs and signs & _BOILERPLATE) and len(self.lines[number]) <= _MAX_BOILERPLATE_CHARS

    def is_cut_short(self, number: int) -> bool:
        return self.lines[number].endswith(_CUT_SHORT)

    def notices(self, *signs: Sign) -> list[int]:
        """The numbers of the short lines that have all these signs, of which the last is no everyday word."""
        if signs[-1] not in self._all_signs:
            return []
        short = (n for n in sorted(self.signs) if weighted_chars(self.lines[n]) <= _MAX_NOTICE_CHARS)
        return [n for n in short if signs[-1] in self.signs[n] and all(self.says(n, sign) for sign in signs)]

    def says(self, number: int, sign: Sign) -> bool:
        if sign in _EVERYDAY:
            return any(hit.sign is sign for hit in find_phrases(fold(self.lines[number]), _ALL_SIGNS))
        return sign in self.signs.get(number, ())

    def _runs(self) -> Iterator[int]:
        """The growing length of each run of paragraphs that have at most a subheading between them."""
        chars, last = 0, 0
        for number, line_chars in self.prose.items():
            if not self.is_cut_short(number):
                chars = line_chars + (chars if number - last <= 2 else 0)
                last = number
                yield chars


def heading_signs(heading: str) -> dict[Sign, int]:
    """For each sign in a heading, the fewest other letters that stand with it in one part of the heading.

    "Sorry, page not found | Shop" has `MISSING` with 0; "Why page not found errors cost sales" has it with 18.
    """
    spare: dict[Sign, int] = {}
    for part in HEADING_SEPARATOR.split(fold(heading)):
        hits = list(find_phrases(part, _ALL_SIGNS)) if len(part) <= _MAX_HEADING_CHARS else []
        for sign in {hit.sign for hit in hits} - {Sign.FILLER}:
            covered = {at for hit in hits if hit.sign in (sign, Sign.FILLER) for at in range(hit.start, hit.end)}
            others = weighted_chars("".join(c for at, c in enumerate(part) if c.isalnum() and at not in covered))
            spare[sign] = min(others, spare.get(sign, others))
    return spare


def _signs_by_line(text: str) -> dict[int, set[Sign]]:
    folded = fold(text)
    signs: dict[int, set[Sign]] = defaultdict(set)
    number = counted_to = 0
    for hit in find_phrases(folded, _LINE_SIGNS):  # in the order of their ends
        number, counted_to = number + folded.count("\n", counted_to, hit.end), hit.end
        signs[number].add(hit.sign)
    return dict(signs)
