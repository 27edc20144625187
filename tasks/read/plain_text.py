"""The text of a plain text file."""

import re
from collections import Counter
from functools import partial

from citewatch.schemas.pages import VisibleText
from citewatch.tasks.read.marked_text import CLOCK, LINE_BREAK, as_insert, counting_up, to_visible_text

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\f")
# A subtitle's number and times, and the tags inside its words.
_CUE = re.compile(
    rf"^(?:\S+\r?\n)?{CLOCK} --> {CLOCK}.*|</?(?:[bciuv]|lang|font|{CLOCK})(?:[ .][^<>\n]*)?>", re.MULTILINE
)
_LEADING_COUNTER = re.compile(rf"^[ \t]*\[?({CLOCK}|\d{{1,5}})\]?(?=\s)", re.MULTILINE)
_LEAST_NUMBERED_LINES = 10


def plain_text(source: str) -> VisibleText:
    """One paragraph a line. The second reading has the marks of subtitles, lines and pages as inserts."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in _PARAGRAPH_BREAK.split(source))
    return VisibleText("\n".join(filter(None, paragraphs)), second_readings=partial(_with_inserts, source))


def _with_inserts(source: str) -> list[VisibleText]:
    marked = _CUE.sub(lambda cue: as_insert(cue[0]), source) if " --> " in source else source
    marked = _with_running_heads_marked(_with_counters_marked(marked))
    return [to_visible_text(_PARAGRAPH_BREAK.sub(LINE_BREAK, marked))]


def _with_counters_marked(text: str) -> str:
    found = list(_LEADING_COUNTER.finditer(text))
    counted = [found[n] for n in counting_up([each[1] for each in found])]
    starts = {each.start() for each in counted if ":" in each[1] or len(counted) >= _LEAST_NUMBERED_LINES}
    return _LEADING_COUNTER.sub(lambda each: as_insert(each[0]) if each.start() in starts else each[0], text)


def _with_running_heads_marked(text: str) -> str:
    """Marks each page's first and last line if, numbers aside, another page has it too."""
    pages = [page.strip().split("\n") for page in text.split("\f")]
    counts = Counter(masked for lines in pages for masked in {_masked(lines[0]), _masked(lines[-1])})
    for lines in pages:
        for n in {0, len(lines) - 1}:
            if counts[_masked(lines[n])] > 1:
                lines[n] = as_insert(lines[n])
    return "\f".join(map("\n".join, pages))


def _masked(line: str) -> str:
    return re.sub(r"[\d\s]+", "#", f" {line} ")
