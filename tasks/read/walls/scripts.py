"""Signs that a page's text is not in its markup, and that a script would bring it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from citewatch.tasks.read.head import line_of
from citewatch.tasks.read.walls.facts import ARTICLE, NOTE, SCRAP, SHORT_ARTICLE, PageFacts
from citewatch.tasks.read.walls.phrases import Sign

_APP_ROOT = "#root:empty, #app:empty, #__next:empty, #__nuxt:empty, #react-root:empty, app-root, [ng-view], [ui-view]"
_PLACEHOLDER = re.compile(r"\{\{[^{}\n]{1,80}\}\}")
_ROUTE = re.compile(r"#!?/[^?]*[a-zA-Z]{3}")
_MAX_NODES_TO_SLOT = 16  # the line breaks that are marked around blocks count too
_BODY_NAME = re.compile(
    r"(?:^|\s)(?:(?:article|post|story|entry|doc|document|page|main)[-_]{0,2})?(?:body|content|text|article|story)"
    r"(?:\s|$)|tabpanel",
    re.I,
)
_LOADING = re.compile(
    r"(?:loading|wird geladen|chargement|cargando|carregando|caricamento|загрузка|加载中).{0,20}", re.I
)
_NOT_TEXT = "img, picture, svg, iframe, embed, object, canvas, input, table"
_DATA_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_SENTENCE_END = re.compile(r"(?: [^\W\d]+,?){3}[.!?]|。")
_FETCHING = (
    ":is([data-url], [data-src], [data-endpoint], [hx-get]):not([id*=comment i] *, [class*=comment i] *, aside *)"
)
_MAX_BUTTON_CHARS = 45


def script_notice(page: PageFacts) -> str | None:
    notices = page.whole.notices(Sign.SCRIPT)
    if not notices or not page.may_be_under(NOTE):
        return None
    bare = page.own_chars < (SHORT_ARTICLE if page.own.prose_chars < SCRAP else NOTE)
    return f"it says “{page.whole.lines[notices[0]]}”" if bare and page.main_under(NOTE) else None


def script_fallback(page: PageFacts) -> str | None:
    """A short summary in <noscript>. Forums and blogs that put their whole text there have more."""
    if page.whole.notices(Sign.SCRIPT) and page.may_be_under(SHORT_ARTICLE):
        fallback_chars = sum(len(" ".join(node.text().split())) for node in page.select("noscript"))
        if fallback_chars > len(page.visible.text) / 2 and page.prose_under(SHORT_ARTICLE):
            return "a demand for JavaScript, and a summary in <noscript>"
    return None


def empty_app(page: PageFacts) -> str | None:
    if page.chars < SCRAP / 3 and "<script" in page.html:
        return f"scripts, and {len(page.visible.text)} characters of text"
    if page.may_be_under(NOTE) and page.has(_APP_ROOT) and page.own_chars < NOTE and page.main_under(NOTE):
        return "an empty frame for a script to fill"
    return None


def unfilled_template(page: PageFacts) -> str | None:
    if page.visible.text.count("{{") >= 5 and page.prose_under(NOTE) and not page.has("pre, code") and page.html:
        placeholders = _PLACEHOLDER.findall(page.own_part.text)
        if len(placeholders) >= 5:
            return f"placeholders such as {placeholders[0]} where the text should be"
    return None


def script_route(page: PageFacts) -> str | None:
    """The server never sees a fragment, so it sends the same opening view for every route of an app."""
    route = _ROUTE.search(page.reply.url)
    if route and "<script" in page.html and page.prose_under(ARTICLE):
        return f"an app's opening view, from which a script goes to {page.reply.url[route.start() :]}"
    return None


def empty_body_slot(page: PageFacts) -> str | None:
    """Under the headline is an empty element, which is named as the text's or has a text waiting in a script."""
    if not page.may_lack_body() or not _has_gap_under_headline(page):
        return None
    slots = [node for node in _blocks_under_headline(page) if _is_empty(node)]
    if not slots or "<script" not in page.html:
        return None
    if any(map(_is_named_as_body, slots)) and all(map(_is_empty, page.select("[role=tabpanel]"))):
        return "an empty place for the text under the headline" if page.lacks_body() else None
    waiting_chars = _waiting_chars(page)
    is_waiting = waiting_chars > SHORT_ARTICLE and waiting_chars > page.own_chars and page.lead_chars == 0
    if is_waiting and page.lacks_body() and not page.is_listing():
        return "an empty place under the headline, and a text in a script's data"
    return None


def rest_on_request(page: PageFacts) -> str | None:
    """One button under the text fetches the rest. One that only uncovers text names no address."""
    numbers = page.whole.notices(Sign.UNFOLD)
    if len(numbers) != 1 or len(label := page.whole.lines[numbers[0]]) > _MAX_BUTTON_CHARS:
        return None
    if numbers[0] - 1 not in page.whole.prose or "comment" in label.lower():
        return None
    if any(line_of(button) == label for button in page.select(_FETCHING)) and _is_in_article(page, numbers[0]):
        return f"the text stops at a button that fetches the rest, “{label}”"
    return None


def _is_in_article(page: PageFacts, button: int) -> bool:
    """Whether the button follows the article itself, and not the last of some excerpts or comments."""
    return button - 1 in page.article_lines and not page.is_listing()


def _has_gap_under_headline(page: PageFacts) -> bool:
    """Whether there is a headline with no prose right under it."""
    whole = page.whole
    headline = next((whole.lines.index(line) for line in page.head.headlines if line in whole.lines), None)
    return headline is not None and headline + 1 not in whole.prose


def _blocks_under_headline(page: PageFacts) -> Iterator[LexborNode]:
    node = page.tree.css_first("h1") if page.tree else None
    if node is not None and node.parent is not None and node.parent.tag == "header":
        node = node.parent
    for _ in range(_MAX_NODES_TO_SLOT):
        if node is None or (node := node.next) is None:
            return
        if node.tag in ("div", "section", "article", "main"):
            yield node


def _words(node: LexborNode) -> str:
    return " ".join(re.findall(r"\w+", node.text()[:1000]))


def _is_empty(node: LexborNode) -> bool:
    text = _words(node)
    return (not text or _LOADING.fullmatch(text) is not None) and node.css_first(_NOT_TEXT) is None


def _is_named_as_body(node: LexborNode) -> bool:
    """Whether an empty element's tag or names, or the word "loading" in it, say that the text goes there."""
    names = " ".join(node.attrs.get(field) or "" for field in ("class", "id", "role", "itemprop"))
    is_an_apps = node.id in ("app", "root") or node.tag == "app-root"
    return is_an_apps or node.tag in ("article", "main") or _BODY_NAME.search(names) is not None or bool(_words(node))


def _waiting_chars(page: PageFacts) -> int:
    """The length of the sentences in the script that holds the headline as data, less those that the page shows."""
    at = page.html.rfind(f'"{page.head.headlines[0]}"')
    if at < 0 or page.html.rfind("<script", 0, at) <= page.html.rfind("</script", 0, at):
        return 0
    strings = set(_DATA_STRING.findall(page.html, at, page.html.find("</script", at)))
    sentences = (found for found in strings if _SENTENCE_END.search(found))
    return sum(len(found) for found in sentences if found[:40] not in page.visible.text)
