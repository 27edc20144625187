"""Where an HTML page points for the rest of its document: a redirect, its main frame, its PDF or its next page."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, urljoin, urlsplit

from selectolax.lexbor import LexborNode

from citewatch.schemas.pages import Rest, Via

_PDF_PATH = re.compile(r"\.pdf$", re.I)
_VIEWER_FIELDS = ("file", "url", "src")  # in which a viewer, such as PDF.js, is given its document
_MIN_FRAME_HEIGHT = {"": 500, "px": 500, "%": 70, "vh": 70, "em": 30, "rem": 30}
_HEIGHT = re.compile(r"(?<![\w-])(?:min-)?height\s*:\s*(\d{1,6})(?:\.\d+)?(px|%|vh|r?em|)")
_NO_DOCUMENT = re.compile(
    r"(?<![a-z])(?:ads?|banner|comments?|disqus|log-?in|maps?|menu|nav|navigation|toc|player|videos?|vimeo|youtube)"
    r"(?![a-z])|display\s*:\s*none",
    re.I,
)
_MAIN_FRAME = re.compile("main|content|body|text|haupt|inhalt|principal", re.I)
_SOON_REFRESH = re.compile(r"\s*(?:\d|10)(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)

_WORD = "word"
_PAGE_WORD = "(?P<word>page|paged|pagenum|pageno|pg|pagina|seite|strona|sayfa|halaman)"
_NUMBERED_PATH = re.compile(rf"[/_,-](?:{_PAGE_WORD}[/_-]?|p)?(?P<number>\d\d?)$", re.I)
_NUMBERED_FIELD = re.compile(rf"(?:{_PAGE_WORD}|p)=(?P<number>\d\d?)", re.I)
_MAY_BE_NUMBERED = re.compile(r"(?<!\d)\d\d?(?:/|\.[a-z]{3,5})?(?:[?&#]|$)")
_PATH_ENDING = re.compile(r"(?:/index)?\.[a-z]{3,5}$|/$")
_MAX_PATH_CHARS = 500
_MAX_LINKS = 50


def absolute(base: str, href: str | None) -> str | None:
    """The web address that a link leads to, less its fragment."""
    if not (href := (href or "").strip()):
        return None
    try:
        link = urljoin(base, href).partition("#")[0]
    except ValueError:
        return None
    return link if link.startswith(("http://", "https://")) else None


def refreshed_to(content: str, base: str) -> str | None:
    """Where a <meta http-equiv=refresh> sends the reader within ten seconds."""
    soon = _SOON_REFRESH.match(content)
    return absolute(base, soon[1]) if soon else None


def find_frame(frames: Iterable[LexborNode], base: str) -> Rest | None:
    """The frame most likely to hold a document: a PDF, a frameset's main frame, or a tall inline frame."""
    found: list[tuple[bool, Rest]] = []
    for frame in frames:
        fields = frame.attributes
        source = fields.get("src") or fields.get("data") or fields.get("data-src") or ""
        is_pdf = ".pdf" in source.lower() or fields.get("type") == "application/pdf"
        fills_page = frame.tag == "frame" or (frame.tag == "iframe" and _is_tall(fields))
        if not (is_pdf or fills_page) or not (url := absolute(base, source)):
            continue
        names = " ".join(fields.get(name) or "" for name in ("name", "id", "class", "style"))
        if pdf := url if fields.get("type") == "application/pdf" else _pdf_in(url):
            return Rest(Via.PDF, pdf)
        if fills_page and not _NO_DOCUMENT.search(f"{names} {url.partition('?')[0]}"):
            found.append((_MAIN_FRAME.search(names) is not None, Rest(Via.FRAME, url)))
    # In a frameset, banners and menus come before the text.
    return max(reversed(found), key=lambda frame: frame[0])[1] if found else None


def _is_tall(fields: dict[str, str | None]) -> bool:
    height = _HEIGHT.search(f"{fields.get('style')};height:{fields.get('height')}")
    return height is not None and int(height[1]) >= _MIN_FRAME_HEIGHT[height[2]]


def _pdf_in(url: str) -> str | None:
    """The address if it is a PDF's, or the PDF that it hands to a viewer."""
    handed = (absolute(url, value) for name, value in parse_qsl(urlsplit(url).query) if name in _VIEWER_FIELDS)
    return next((link for link in (*handed, url) if link and _PDF_PATH.search(urlsplit(link).path)), None)


def next_page(links: Iterable[LexborNode], url: str, base: str) -> str | None:
    """The link to this very address with the next page number. A `rel="next"` alone mostly leads to another post."""
    numbered = (link for link in links if _MAY_BE_NUMBERED.search(link.attrs.get("href") or ""))
    for link in islice(numbered, _MAX_LINKS):
        target, here = absolute(base, link.attrs.get("href")), absolute(url, url)
        if target and here and _turns_page(link, here, target):
            return target
    return None


def _turns_page(link: LexborNode, here: str, target: str) -> bool:
    there = _paging(target)
    in_pager = link.text().strip(" \n\t[]") == str(there.number)
    if there.number == 2 and there.document == _paging(here, marks="").document and _paging(here).mark != _WORD:
        # /pears-2 may be a sequel to /pears.
        return there.mark == _WORD or in_pager or (there.mark != "-" and "next" in (link.attrs.get("rel") or ""))
    # /issues/7 and /issues/8 are two documents, unless a pager says otherwise.
    follows = (there.document, there.number - 1) == _paging(here)[:2]
    return follows and (there.mark == _WORD or in_pager)


class _Paging(NamedTuple):
    document: tuple[str, ...]  # the address less its page number
    number: int = 1
    mark: str = ""  # what sets the number off: a character, or `_WORD` for a word such as "page"


def _paging(url: str, marks: str = "=/_,-") -> _Paging:
    """Parts an address from its page number, which follows a word such as "page" or one of `marks`."""
    parts = urlsplit(url)
    path = _PATH_ENDING.sub("", parts.path[-_MAX_PATH_CHARS:])
    fields = sorted(f"{name}={value}" for name, value in parse_qsl(parts.query) if not name.startswith("utm_"))
    for field in fields:
        if (found := _NUMBERED_FIELD.fullmatch(field)) and (found["word"] or "=" in marks):
            others = (other for other in fields if other != field)
            return _Paging((parts.netloc, path, *others), int(found["number"]), _WORD if found["word"] else "=")
    if (found := _NUMBERED_PATH.search(path)) and (found["word"] or found[0][0] in marks):
        mark = _WORD if found["word"] else found[0][0]
        return _Paging((parts.netloc, path[: found.start()], *fields), int(found["number"]), mark)
    return _Paging((parts.netloc, path, *fields))
