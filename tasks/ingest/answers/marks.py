"""Rewrites an answer so that every link, marker, footnote and provider's citation is a mark of one form.

Marks are written with characters of Unicode's private use area. A mark holds the number of its target.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from citewatch.tasks.ingest.answers.text import AnswerText, MarkTarget

MARK = re.compile(r"\ue000(\d+)\ue001")
ANY_MARK = r"\ue000\d++\ue001"
LABELLED_MARK = rf"(?:\ue003[^\ue003\ue004]*+\ue004)?{ANY_MARK}"  # A link's label stands before its mark.
_QUOTATION_MARK_IN_CODE = "\ue002"

_URL = r"https?://(?:[^\s()<>\[\]\"“”`|，。；）】、\ue000]++|\([^\s()]*+\))++"
_TARGET = r"\(\s*+<?(?P<target>(?:[^\s()<>]++|\([^\s()]*+\))*+)>?(?:\s++(?:\"[^\"\n]*+\"|'[^'\n]*+'))?\s*+\)"
_LABEL = r"(?:[^\[\]]|\[[^\[\]]{0,200}+\]){0,1000}+"
_LINK = re.compile(
    rf"""(?P<image>!)?\[(?P<label>{_LABEL})\]{_TARGET}
    | <a\s[^<>]{{0,200}}?href=["'](?P<href>[^"'<>]++)["'][^<>]*+>
    | `[^`\n]++`
    | <?(?P<bare>{_URL})>?
    | (?:\[|【)(?P<marker>[^\[\]【】\n]{{1,100}}+)(?:\]|】)
    | <sup>(?P<raised>[\d, ]++)</sup>""",
    re.VERBOSE,
)
_FENCED_CODE = re.compile(r"^ *(`{3,}+|~{3,}+)(?!markdown|md)[^\n`]*+\n.*?(?:^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_DEFINITION = re.compile(
    r"""\ *+(?:[-*+]\ ++)?\**+
    (?: (?:\\?\[|【) (?P<name>\^[^\]]++ | \d++ | [^\]]++(?=\]:)) \\?(?:\]|】) (?!\()
      | (?P<number>\d++)[.)]\s )""",
    re.VERBOSE,
)
SOURCES_HEADING = re.compile(
    r"\W*+(?:\w++ )?(?:sources?|references?|citations?|bibliography|cited|(?:foot)?notes|quellen|fuentes|références"
    r"|参考文献|参考资料|来源|出典)\W*+$",
    re.IGNORECASE,
)
_THOUGHTS = re.compile(r"<think(ing)?>.*?(?:</think(ing)?>|\Z)", re.DOTALL)
_NAMES_THE_SOURCE = re.compile(
    r"[\W\d]*|(?:https?://)?[\w-]++(?:\.[\w-]++)*\.[a-z]{2,}(?:/\S*)?|(?i:source|link)\W*\d*"
)
_STOP = re.compile(r"[^\W\d][^\n.!?。！？]{0,2000}+(?:[.!?]++[\"”’)*_]*+(?=\s)|[。！？]|(?=\n))")
_MAX_RANGE = 50


class MarkedAnswer(NamedTuple):
    lines: list[str]  # without code, thoughts and footnotes
    targets: list[MarkTarget]  # by the number in the mark; the URL is empty if the marker's source is unknown
    footnoted: list[str]  # the URLs of the footnotes and of the list of sources


def with_marks(answer: AnswerText, sources: Mapping[str, str]) -> MarkedAnswer:
    """`sources` has the URL of each marker, where the log lists them apart from the answer."""
    targets: list[MarkTarget] = []
    text = _with_anchors(answer, targets).replace("\r\n", "\n")
    lines, defined = _split_off_sources(without_code(_THOUGHTS.sub("", text)).split("\n"))
    sources = {**dict(defined), **sources}

    def marks(*urls: str) -> str:
        return "".join(_new_mark(MarkTarget(url), targets) for url in urls)

    def marked(link: re.Match[str]) -> str:
        if link["image"]:
            return ""
        if url := link["target"] or link["href"]:
            label = link["label"] or ""
            if not url.lower().startswith(("http://", "https://")):  # such as [1](#note-1)
                return marks(*_marker_urls(label, sources)) or label
            return ("" if _NAMES_THE_SOURCE.fullmatch(label) else f"\ue003{label}\ue004") + marks(url)
        if link["bare"]:
            url = _without_punctuation(link["bare"])
            return marks(url) + link["bare"][len(url) :]
        if marker := link["marker"] or link["raised"]:
            if inside := re.search(_URL, marker):
                return marks(_without_punctuation(inside[0]))
            if cited := _marker_urls(marker, sources):
                return marks(*cited)
            if _marker_name(marker).isdecimal():  # Its source is unknown, and the next marker's is not its source.
                return marks("")
        return link[0].replace('"', _QUOTATION_MARK_IN_CODE) if link[0].startswith("`") else link[0]

    return MarkedAnswer([_LINK.sub(marked, line) for line in lines], targets, [url for _, url in defined])


def without_marks(marked: str) -> str:
    """The words alone. Links in brackets go with their labels, and other links leave theirs."""
    bare = re.sub(
        rf" ?\((?:[Ss]ources?: )?(?:{LABELLED_MARK}[,; ]*+)++\)| ?{ANY_MARK}(?:[,;] ?{ANY_MARK})*+", "", marked
    )
    return re.sub("[\ue003-\ue006]", "", bare).replace(_QUOTATION_MARK_IN_CODE, '"').strip()


def without_code(text: str) -> str:
    return _FENCED_CODE.sub("", text)


def _new_mark(target: MarkTarget, targets: list[MarkTarget]) -> str:
    targets.append(target)
    return f"\ue000{len(targets) - 1}\ue001"


def _with_anchors(answer: AnswerText, targets: list[MarkTarget]) -> str:
    """The text with a mark in each sentence to which the provider attached a citation."""
    text, spans = answer.with_spans()
    text = re.sub("[\ue000-\ue006]", "\ufffd", text)
    links = [link.span() for link in _LINK.finditer(text)] if spans else []
    places = {(offset, target): None for start, end, target in spans for offset in _sentence_ends(text, start, end)}
    pieces, done = [], 0
    for offset, target in sorted(places, key=lambda place: place[0]):
        if before := bisect_right(links, (offset, 0)):  # A mark inside a link would break it.
            offset = max(offset, links[before - 1][1])
        pieces += [text[done:offset], _new_mark(target, targets)]
        done = offset
    return "".join([*pieces, text[done:]])


def _sentence_ends(text: str, start: int, end: int) -> Iterator[int]:
    """Where the span's sentences end. An empty span belongs to the sentence before it."""
    while end and text[end - 1].isspace():
        end -= 1
    yield from (stop.end() for stop in _STOP.finditer(text, start, end))
    yield end


def _split_off_sources(lines: list[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The prose, and the (marker, URL) of each footnote and entry in a list of sources, the surest last."""
    prose: list[str] = []
    sure: list[tuple[str, str]] = []
    possible: list[tuple[str, str]] = []
    under_heading = False
    for line, next_line in zip(lines, [*lines[1:], ""], strict=True):
        if SOURCES_HEADING.match(line):
            under_heading = True
        elif line.startswith("#"):
            under_heading = False
        entry = _DEFINITION.match(line)
        url = entry and (re.search(f"({_URL})", line) or re.match(rf"\s*+(?:\w++: )?<?({_URL})", next_line))
        # A numbered list may as well be part of the answer. In a list of sources, quotation marks hold titles.
        is_sure = bool(entry and url and (entry["name"] or under_heading))
        if entry and url:
            marker = _marker_name(entry["name"] or entry["number"])
            (sure if is_sure else possible).append((marker, _without_punctuation(url[1])))
        prose.append("" if is_sure else line)
    return prose, possible + sure


def _marker_name(marker: str) -> str:
    return re.sub(r"^(\^|(web|source|ref|doc|cite)\W*(?=\d))|†.*|\\", "", marker.strip().lower())


def _marker_urls(marker: str, sources: Mapping[str, str]) -> list[str]:
    """The URLs of a marker such as `[2]`, `[^note]`, `[1, 3]` or `[2-4]`."""
    if (name := _marker_name(marker)) in sources:
        return [sources[name]]
    if not re.fullmatch(r"[\d\s,;，、^–-]+", name):
        return []
    ranges = [(int(low), int(high or low)) for low, high in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", name)]
    numbers = [str(number) for low, high in ranges for number in range(low, min(high, low + _MAX_RANGE) + 1)]
    return [sources[number] for number in numbers if number in sources]


def _without_punctuation(url: str) -> str:
    return url.rstrip(".,;:!?*_'’")
