"""Tells a body's format from its content first, and from its content type second."""

import re

from citewatch.schemas.pages import Format
from citewatch.schemas.replies import LOG, Reply

_HEAD_CHARS = 4096
_PDF = re.compile(r"%PDF-\d\.\d")
_BINARY_MAGIC = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}(?:WEBP|WAVE|AVI )|.{4}ftyp|PK\x03\x04|\x1f\x8b|\xd0\xcf\x11\xe0"
    rb"|OggS\0|ID3[\x02-\x04]|%!PS|\{\\rtf",
    re.DOTALL,
)
_CONTROL_CHAR = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PROLOGUE = re.compile(r"(?:[\s\ufeff]|<\?.*?>|<!--.*?-->)*+", re.DOTALL)
_HTML_DOCUMENT = re.compile(r"<(?:!doctype\s+html|html|head|body|meta|title|script|link|style)[\s>/]", re.IGNORECASE)
_HTML_FRAGMENT = re.compile(r"<(?:div|p|h[1-6]|article|main|section|table|ul|a|b|br|span|font)[\s>/]", re.IGNORECASE)
_DATA = re.compile(r'<(?:svg|rss|feed|urlset|sitemapindex|rdf:RDF)[\s>]|(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_MARKDOWN_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)
_MARKDOWN_MARKUP = re.compile(r"\]\((?:https?:|[./#])|^```|\*\*\w[^*\n]{0,80}\*\*", re.MULTILINE)

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")
_CODE_TYPES = ("json", "xml", "javascript", "ecmascript", "/css")


def media_type(reply: Reply) -> str:
    return re.split("[;,]", reply.header("content-type") or "")[0].strip().lower()


def sniff_format(reply: Reply, text: str) -> Format | None:
    """The format of a reply whose body decodes to `text`. None for images, archives, feeds, JSON and the like."""
    head, declared = text[:_HEAD_CHARS], media_type(reply)
    start = _PROLOGUE.sub("", head, count=1)
    if _PDF.match(start):
        return Format.PDF
    if _HTML_DOCUMENT.match(start):
        return Format.HTML
    if reply.origin == LOG and not _HTML_FRAGMENT.match(start):  # text, be it JSON or a chunk without a heading
        return Format.MARKDOWN if _MARKDOWN_MARKUP.search(text) else Format.TEXT
    # Servers put stray output before a PDF; its trailer tells it from a text about PDFs.
    if _PDF.search(head[:1024]) and b"%%EOF" in reply.body[-1024:]:
        return Format.PDF
    if _BINARY_MAGIC.match(reply.body) or len(_CONTROL_CHAR.findall(head)) > len(head) / 25 + 2 or _DATA.match(start):
        return None
    if declared in _HTML_TYPES:
        return Format.MARKDOWN if _is_markdown(head) and "</" not in text else Format.HTML
    if declared.endswith(_CODE_TYPES):
        return None
    path = re.split("[?#]", reply.final_url)[0].lower()
    if declared in _MARKDOWN_TYPES or path.endswith((".md", ".markdown")) or _is_markdown(head):
        return Format.MARKDOWN
    return Format.HTML if _HTML_FRAGMENT.match(start) or "<html" in head[:512].lower() else Format.TEXT


def _is_markdown(head: str) -> bool:
    return bool(_MARKDOWN_HEADING.search(head) and _MARKDOWN_MARKUP.search(head))
