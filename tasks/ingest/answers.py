"""Finds the citations in an answer's markdown or plain text: its links, and the quotations that are tied to one.

Only text in quotation marks is a quote, unless the marks belong to JSON or other data. Everything else is the model's
own words.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.limits import MAX_NESTING
from citewatch.tasks.ingest.values import Object, plain_name, text

# Titles and scare quotes are short, and the judge would refuse a short quotation anyway.
_MIN_QUOTATION_WORDS = 8
_DENSE_SCRIPT = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")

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
_SOURCES_HEADING = re.compile(
    r"\W*+(?:\w++ )?(?:sources?|references?|citations?|bibliography|cited|(?:foot)?notes|quellen|fuentes|références"
    r"|参考文献|参考资料|来源|出典)\W*+$",
    re.IGNORECASE,
)
_BLOCK_START = re.compile(r" *+(?:#{1,6} |[-*+•] |\d++[.)] |\|)")
_ATTRIBUTION = re.compile(r"[ *_(]*+(?:[-—–―]|sources?\b|\ue000\d++\ue001[\W\d]*+$)", re.IGNORECASE)
_QUOTATION = re.compile(
    r"""(?<![A-Za-z0-9])"(?P<straight>(?!\s)[^"]++)(?<!\s)"(?![A-Za-z0-9])
    | „(?P<low>[^„“”]++)[“”]
    | “(?P<curly>(?:[^“”]++|“[^“”]*+”)++)”
    | «(?P<angled>[^«»]++)»
    | 「(?P<cornered>[^「」]++)」
    | (?<!\w)‘(?P<single>(?:[^‘’]++|’(?=\w))++)’""",
    re.VERBOSE,
)
# While an answer is read, every link and marker is a mark that holds the number of its URL.
_MARK = re.compile(r"\ue000(\d+)\ue001")
_MARK_WITH_SPACE = re.compile(r" ?\(\ue000\d+\ue001\)| ?\ue000\d+\ue001")
_SENTENCE_END = re.compile(r"(?:(?<!\b[A-Z])[.!?][\"”’*_]*+(?=[\s\ue000])|[。！？])(?:[\s(),]*+\ue000\d++\ue001)*+")
_NEXT_MARK = re.compile(r"[\s.,;:*_(\[—–-]*+\ue000(\d+)\ue001")
_CLOSING_MARK = re.compile(r"[\"”»“」][ ,(*_]*+$")
_LOOK_BACK_CHARS = 600
_LOOK_AHEAD_CHARS = 3000
# A key with the start of its value, as JSON, Python's repr and logfmt write them.
_MEMBER = re.compile(
    r"""<[a-z][^<>]{0,500}+>
    | (?P<member> (?:[{,]|^)\s{0,80}+\\?["'][\w.-]{1,60}+\\?["']:\ ?\\?["'\[{] | \w=["'] )""",
    re.VERBOSE | re.MULTILINE,
)
_JSON_START = re.compile(r"""\s*+(?:```(?:json)?\s*+)?(?=\{\s*+"|\[\s*+\{)""")
_MAX_WORDS_A_MEMBER = 40


@dataclass(slots=True)
class AnswerText:
    text: str
    sources: Mapping[str, str] = field(default_factory=dict)  # marker → URL, where the log lists them apart
    anchors: Iterable[tuple[int, str]] = ()  # (offset, URL), where a provider says that a citation ends


def read_answer(answer: AnswerText) -> tuple[list[str], list[tuple[str, str]]]:
    """The URLs that the answer cites, and its (URL, quotation) pairs."""
    urls: list[str] = []

    def mark(url: str) -> str:
        urls.append(url)
        return f"\ue000{len(urls) - 1}\ue001"

    named_quotes: list[tuple[str, str]] = []
    if structured := structured_answer(answer.text):
        prose, named_quotes = structured
        answer = AnswerText(prose, answer.sources)
    text = without_code(_anchored(answer).replace("\r\n", "\n"))
    lines, defined = _split_off_sources(text.split("\n"))
    sources = {**dict(defined), **answer.sources}

    def marked(link: re.Match[str]) -> str:
        if link["image"]:
            return ""
        if url := link["target"] or link["href"]:
            label = link["label"] or ""
            if not url.lower().startswith(("http://", "https://")):  # such as [1](#note-1)
                return "".join(map(mark, _marker_urls(label, sources))) or label
            return ("" if re.fullmatch(r"[\W\d]*", label) else label) + mark(url)
        if link["bare"]:
            url = _without_punctuation(link["bare"])
            return mark(url) + link["bare"][len(url) :]
        if marker := link["marker"] or link["raised"]:
            if inside := re.search(_URL, marker):
                return mark(_without_punctuation(inside[0]))
            if cited := _marker_urls(marker, sources):
                return "".join(map(mark, cited))
            if marker.lstrip("^").isdecimal():  # Its source is unknown, and the next marker's is not its source.
                return mark("")
        return link[0].replace('"', "\ue002") if link[0].startswith("`") else link[0]

    quotations = [
        (urls[number], quotation.replace("\ue002", '"'))
        for paragraph in _paragraphs(_LINK.sub(marked, line) for line in lines)
        for number, quotation in _quotations(paragraph)
        if urls[number]
    ]
    return list(dict.fromkeys(filter(None, [*urls, *(url for _, url in defined)]))), named_quotes + quotations


def without_code(text: str) -> str:
    return _FENCED_CODE.sub("", text)


def _anchored(answer: AnswerText) -> str:
    """The text with a link wherever the provider put a citation that the text does not show."""
    text = re.sub("[\ue000-\ue002]", "\ufffd", answer.text)
    pieces, start = [], 0
    for offset, url in sorted(answer.anchors, key=lambda anchor: anchor[0]):
        if url not in text:
            pieces += [text[start:offset], f'<a href="{url}">']
            start = offset
    return "".join([*pieces, text[start:]])


def _split_off_sources(lines: list[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The prose, and the (marker, URL) of each footnote and entry in a list of sources, the surest last."""
    prose: list[str] = []
    sure: list[tuple[str, str]] = []
    possible: list[tuple[str, str]] = []
    under_heading = False
    for line, next_line in zip(lines, [*lines[1:], ""], strict=True):
        if _SOURCES_HEADING.match(line):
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
    numbers = re.findall(r"\d+", name) if re.fullmatch(r"[\d\s,;，、^–-]+", name) else []
    return [sources[number] for number in numbers if number in sources]


def _without_punctuation(url: str) -> str:
    return url.rstrip(".,;:!?*_'’")


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """Paragraphs and list items. A block quotation stays with the line that leads to it, and with its attribution."""
    paragraph: list[str] = []
    after_gap = in_block_quotation = False
    for line in lines:
        is_quoted = line.lstrip().startswith(">")
        if not (content := line.lstrip("> \t").rstrip()):
            after_gap = True
            continue
        if paragraph:
            last = paragraph[-1].rstrip("*_")
            is_led_to = last.endswith(":") and (is_quoted or content.lstrip("*_").startswith(('"', "“")))
            is_attribution = (
                (in_block_quotation or last.endswith(('"', "”")))
                and _ATTRIBUTION.match(content)
                and not _QUOTATION.search(content)
                and (in_block_quotation or not content.startswith("- ") or "source" in content[:12].lower())
            )
            starts_block = after_gap or _BLOCK_START.match(content) or last.startswith("#")
            if starts_block and not is_led_to and not is_attribution:
                yield " ".join(paragraph)
                paragraph = []
        paragraph.append(content)
        after_gap, in_block_quotation = False, is_quoted
    yield " ".join(paragraph)


def _quotations(paragraph: str) -> Iterator[tuple[int, str]]:
    if "\ue000" not in paragraph or has_members(paragraph):
        return
    for match in _QUOTATION.finditer(paragraph):
        quotation = _MARK_WITH_SPACE.sub("", match[match.lastgroup or 0]).strip()
        words = len(_DENSE_SCRIPT.sub(" ", quotation).split()) + len(_DENSE_SCRIPT.findall(quotation)) / 2
        if words >= _MIN_QUOTATION_WORDS and (mark := _mark_of(match, paragraph)):
            yield int(mark[1]), quotation


def _mark_of(quotation: re.Match[str], paragraph: str) -> re.Match[str] | None:
    """The link that a quotation cites: right after it, earlier in its sentence, inside it, or later on."""
    start, end = quotation.span()
    sentence_start = max(start - _LOOK_BACK_CHARS, 0)
    for sentence_end in _SENTENCE_END.finditer(paragraph, sentence_start, start):
        sentence_start = sentence_end.end()
    earlier = list(_MARK.finditer(paragraph, sentence_start, start))
    # A mark that follows another quotation is that one's: “…” [1], while others say “…” in turn [2].
    is_taken = bool(earlier and _CLOSING_MARK.search(paragraph, sentence_start, earlier[-1].start()))
    return (
        _NEXT_MARK.match(paragraph, end)
        or (earlier[-1] if earlier and not is_taken and not _ends_with_mark(paragraph, end) else None)
        or _MARK.search(paragraph, start, end + _LOOK_AHEAD_CHARS)
        or (earlier[-1] if earlier else None)
    )


def _ends_with_mark(paragraph: str, quotation_end: int) -> bool:
    """Whether the rest of the quotation's sentence has a mark, and no other quotation that it may belong to."""
    rest = paragraph[quotation_end - 2 : quotation_end + _LOOK_BACK_CHARS]
    sentence_end = _SENTENCE_END.search(rest + " ")
    tail = rest[2 : sentence_end.end() if sentence_end else None]
    return "\ue000" in tail and not re.search('["“«]', tail)


def has_members(paragraph: str) -> bool:
    return any(match["member"] for match in _MEMBER.finditer(paragraph))


def is_mostly_data(prose: str) -> bool:
    members = sum(bool(match["member"]) for match in _MEMBER.finditer(prose))
    return members > 1 and members * _MAX_WORDS_A_MEMBER > prose.count(" ")


def structured_answer(answer: str) -> tuple[str, list[tuple[str, str]]] | None:
    """The prose and the (URL, quote) pairs of an answer that the model wrote as JSON. None for any other."""
    if not (start := _JSON_START.match(answer)):
        return None
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(answer, start.end())
    except (ValueError, RecursionError):
        return None
    parts = list(_parts(value, 0))
    prose = [part for part in parts if isinstance(part, str)]
    pairs = [pair for part in parts if isinstance(part, dict) and (pair := _pair_in(part))]
    return "\n\n".join([*prose, answer[end:].lstrip("\n`")]), pairs


def _parts(value: object, depth: int) -> Iterator[object]:
    yield value
    if isinstance(value, dict | list) and depth < MAX_NESTING:
        for member in value.values() if isinstance(value, dict) else value:
            yield from _parts(member, depth + 1)


def _pair_in(value: Object) -> tuple[str, str] | None:
    members = {plain_name(key): text(member).strip() for key, member in value.items()}
    url = next((members[name] for name in names.URL + names.PERHAPS_URL if is_web_address(members.get(name))), "")
    quote = next(filter(None, map(members.get, names.QUOTE)), "")
    return (url, quote) if url and quote else None
