"""Tells a quote that is in another language than every passage of its page."""

import re
from collections.abc import Iterator

from citewatch.schemas.pages import Page
from citewatch.tasks.checks.quote.words import is_long_enough
from citewatch.tasks.read.language import language_of

_SENTENCE = re.compile(r"[^\n.!?。！？]{14,}")
_CODE = re.compile(r"[{}=\\]|\w\(\w*\)|\w_\w|://")
_LEAST_SIGNS_OF_CODE = 2
# In one sentence these are too easily taken for each other.
_NEAR_LANGUAGES = ("no nb nn da", "bs hr sr", "id ms", "cs sk", "gl pt", "en sco", "hi bh")
_FAMILY = {language: family for family in _NEAR_LANGUAGES for language in family.split()}


class PageLanguages:
    """The languages of a page's sentences. It reads only as far as it must."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._unread = self._languages()
        self._seen: set[str] = set()

    def foreign_language(self, quote: str) -> str | None:
        """The quote's language, if it is beyond doubt, and the page has sentences in other languages only."""
        if len(_CODE.findall(quote)) >= _LEAST_SIGNS_OF_CODE:
            return None
        language = language_of(quote, self._page.language)
        if language is None or (family := _FAMILY.get(language, language)) in self._seen:
            return None
        for each in self._unread:
            self._seen.add(each)
            if each == family:
                return None
        return language if self._seen else None

    def _languages(self) -> Iterator[str]:
        for sentence in _SENTENCE.finditer(self._page.visible.text):
            if is_long_enough(sentence[0]) and (language := language_of(sentence[0], self._page.language)):
                yield _FAMILY.get(language, language)
