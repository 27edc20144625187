"""A document that is more than one reply: which of its parts have been read, and which are lacking."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from citewatch.schemas.pages import Format, Page, Rest, Unreadable, Via, VisibleText
from citewatch.schemas.replies import LIVE
from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.jobs import ReadReply, Whole
from citewatch.tasks.sites import site_of

MOST_PARTS = 12

_SENTENCE_END = re.compile(r"(?<!\d)[.!?。！？।؟][\"'”’»)」]*$|\w{3} \S*\d[.!?]$")
_LEAST_PROSE_CHARS = 60
_OF_PAGES = re.compile(r"\b(?:page|continued|seite|fortsetzung|p[aá]gina|strona|страниц[ае])\b|ページ|[一上下]页", re.I)


def assemble(first: ReadReply, further: Mapping[Rest, ReadReply]) -> Whole:
    """Follows a reply's pointers through the further fetches that have been made. No quote has a say in that."""
    parts = [first]
    while parts[-1].page.is_shell and (rest := _rest_of(parts)):
        if rest not in further:
            return Whole(parts[-1], parts, lacking=[rest])
        inner = further[rest]
        if rest.via is Via.SCRIPT and not _shows_document(inner):
            break
        if inner.page.unreadable and not inner.page.is_shell:
            return Whole(_unreadable_behind(parts[-1], inner, inner.page.unreadable), parts)
        parts.append(inner)
    main = parts[-1]
    if main.page.unreadable:
        return Whole(main, parts)

    lacking = []
    while rest := _rest_of(parts):
        if rest not in further or further[rest].page.unreadable:
            lacking.append(rest)
            break
        parts.append(further[rest])
    if main.page.format is Format.HTML and main.reply.origin == LIVE:
        script = _rendering_of(main)
        rendered = further.get(script)
        if rendered and not rendered.page.unreadable:
            parts.append(rendered)
        if not (rendered and _shows_document(rendered)):
            lacking.append(script)
    return Whole(main, parts, lacking)


def _rest_of(parts: Sequence[ReadReply]) -> Rest | None:
    """Where the last part leads, unless that is another site, an earlier part, or one part too many."""
    last = parts[-1]
    rest = last.page.rest
    if rest is None or len(parts) >= MOST_PARTS:
        return None
    if rest.url is None:
        return _rendering_of(last) if last.reply.origin == LIVE else None
    seen = {url.partition("#")[0] for part in parts for url in (part.reply.url, part.reply.final_url)}
    return rest if rest.url not in seen and site_of(rest.url) == site_of(last.reply.final_url) else None


def _rendering_of(part: ReadReply) -> Rest:
    """The page as a browser opens it: a fragment outlasts redirects, and may tell an app what to show."""
    _, mark, fragment = part.reply.url.partition("#")
    return Rest(Via.SCRIPT, part.reply.final_url.partition("#")[0] + mark + fragment)


def _shows_document(rendered: ReadReply) -> bool:
    """A rendering with a `detail` lacked something that it asked for, so it can confirm a quote but refute none."""
    return not rendered.page.unreadable and not rendered.reply.detail


def _unreadable_behind(shell: ReadReply, inner: ReadReply, why: Unreadable) -> ReadReply:
    """An abstract whose PDF is gone is still a page, and so no dead link."""
    outcome = Outcome.WRAPPER if inner.via is Via.PDF else why.outcome
    seen = f"its document is at {inner.reply.url}: {why.seen}"
    return inner._replace(page=replace(shell.page, unreadable=Unreadable(outcome, why.rule, seen), rest=None))


def run_together(parts: Sequence[ReadReply]) -> Page | None:
    """An article's pages as one text, without the footers, pagers and menus at the breaks. None if it has one page."""
    turned = [number for number, part in enumerate(parts) if part.via is Via.NEXT_PAGE]
    if not turned:
        return None
    pages = [parts[number].page for number in (turned[0] - 1, *turned)]
    return replace(pages[0], visible=_joined([page.visible for page in pages]))


def _joined(pages: Sequence[VisibleText]) -> VisibleText:
    lines = [page.text.split("\n") for page in pages]
    texts: list[str] = []
    inserts: list[tuple[int, int]] = []
    seams: list[int] = []
    length = 0
    for number, page in enumerate(pages):
        own = lines[number]
        first = _first_prose(own, set(lines[number - 1])) if number else 0
        last = _last_prose(own, set(lines[number + 1])) if number + 1 < len(pages) else len(own) - 1
        text, start = "\n".join(own[first : last + 1]), sum(len(line) + 1 for line in own[:first])
        end, shift = start + len(text), length - start
        inserts += [(low + shift, high + shift) for low, high in page.inserts if start <= low and high <= end]
        seams += [at + shift for at in page.seams if start <= at <= end]
        texts.append(text)
        length += len(text) + 1

    def second_readings() -> list[VisibleText]:
        return [_joined([next(iter(page.second_readings()), page) for page in pages])]

    return VisibleText("\n".join(texts), tuple(inserts), seams=tuple(seams), second_readings=second_readings)


def _first_prose(lines: Sequence[str], standing: set[str]) -> int:
    """The first line that ends a sentence and is not on the page before. A headline with a page number is neither."""
    return next((at for at, line in _own_lines(lines, standing) if _SENTENCE_END.search(line)), 0)


def _last_prose(lines: Sequence[str], standing: set[str]) -> int:
    """The last line of prose that is not on the next page too. It may stop in mid-sentence."""
    own = _own_lines(lines, standing)
    prose = (at for at, line in own if len(line) >= _LEAST_PROSE_CHARS or _SENTENCE_END.search(line))
    return max(prose, default=len(lines) - 1)


def _own_lines(lines: Sequence[str], standing: set[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines, less the standing ones and notes such as "Continued on page 2."."""
    for at, line in enumerate(lines):
        if line not in standing and not (len(line) < _LEAST_PROSE_CHARS and _OF_PAGES.search(line)):
            yield at, line
