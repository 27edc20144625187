"""Invented news stories, and the true and false quotes that a model might give of them."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from html import escape
from importlib.resources import files
from itertools import cycle
from random import Random
from typing import Any

from citewatch.demo.articles import article

_SENTENCES = 12
_SENTENCES_PER_PARAGRAPH = 3
_FOOTNOTE = '<sup class="reference"><a href="#note-1">[1]</a></sup>'

_PROVIDER_BLURBS = (
    "Repository: {name}/handbook. Stars: {number}. {invention}",
    "Repository: {name}/open-data. Watchers: {number}. {invention}",
)


@dataclass(frozen=True, slots=True)
class Sentence:
    subject: str
    rest: str

    def __str__(self) -> str:
        return f"{self.subject} {self.rest}"


@dataclass(frozen=True, slots=True)
class Story:
    title: str
    language: str
    sentences: tuple[Sentence, ...]
    footnoted: Sentence  # has a footnote marker after its subject
    linked: Sentence  # has a link around its subject

    def html(self) -> str:
        marked = [self._marked_up(sentence) for sentence in self.sentences]
        step = _SENTENCES_PER_PARAGRAPH
        paragraphs = [" ".join(marked[start : start + step]) for start in range(0, len(marked), step)]
        return article(*paragraphs, title=self.title, language=self.language, pad=False)

    def rewritten(self, quote: str, chance: Random) -> "Story":
        """The story after an editor has replaced the sentences that the quote was taken from."""
        claims = _phrases(self.language)["claims"]
        return replace(
            self,
            sentences=tuple(
                Sentence(sentence.subject, f"{chance.choice(claims)}.") if str(sentence) in quote else sentence
                for sentence in self.sentences
            ),
        )

    def _marked_up(self, sentence: Sentence) -> str:
        subject = escape(sentence.subject)
        if sentence == self.footnoted:
            subject += _FOOTNOTE
        elif sentence == self.linked:
            subject = f'<a href="/archive">{subject}</a>'
        return f"{subject} {escape(sentence.rest)}"


def write_story(chance: Random, language: str = "en") -> Story:
    """Invents a story in en, de, fr, es or ar."""
    phrases = _phrases(language)
    topic = chance.choice(phrases["topics"])
    town = chance.choice(phrases["towns"])

    def filled(template: str) -> str:
        figures = {"few": chance.randint(3, 9), "many": chance.randint(120, 980), "percent": chance.randint(11, 64)}
        return template.format(town=town, **figures)

    subjects = [filled(subject) for subject in chance.sample(topic["subjects"], len(topic["subjects"]))]
    deeds = chance.sample(topic["deeds"] + phrases.get("deeds", []), _SENTENCES)
    endings = chance.sample((phrases["endings"] + [""] * _SENTENCES)[:_SENTENCES], _SENTENCES)
    sentences = [
        Sentence(subject[0].upper() + subject[1:], f"{filled(deed)}{ending}.")
        for subject, deed, ending in zip(cycle(subjects), deeds, endings)
    ]
    footnoted, linked = chance.sample(sentences, 2)
    return Story(filled(chance.choice(topic["titles"])), language, tuple(sentences), footnoted, linked)


def verbatim_quote(story: Story, chance: Random) -> str:
    """Quotes one sentence of the story, or now and then two, which may cross a paragraph."""
    length = 2 if chance.random() < 0.2 else 1
    runs = [story.sentences[start : start + length] for start in range(len(story.sentences) - length + 1)]
    return " ".join(map(str, chance.choice([run for run in runs if story.footnoted not in run])))


def split_quote(story: Story, chance: Random) -> str:
    return str(story.footnoted)


def mostly_missing_quote(story: Story, chance: Random) -> str:
    """A quote that begins with words of the story, and ends with invented ones."""
    phrases = _phrases(story.language)
    return f"{_shortest_sentence(story)} {phrases['two_claims'].format(*chance.sample(phrases['claims'], 2))}"


def missing_quote(story: Story, chance: Random) -> str:
    inventions: list[str] = _phrases(story.language)["inventions"]
    return chance.choice(inventions)


def mostly_missing_artefact(story: Story, chance: Random) -> str:
    """A search provider's own summary, under a heading taken from the page."""
    return "\n\n".join([f"## {_shortest_sentence(story)}", *chance.sample(_phrases(story.language)["inventions"], 2)])


def missing_artefact(story: Story, chance: Random) -> str:
    name = chance.choice(("civic-tools", "fieldnotes", "tidewater-labs"))
    invention = _phrases(story.language)["inventions"][0]
    return chance.choice(_PROVIDER_BLURBS).format(name=name, invention=invention, number=chance.randint(1000, 4000))


def _shortest_sentence(story: Story) -> str:
    return min((str(sentence) for sentence in story.sentences if sentence != story.footnoted), key=len)


@cache
def _phrases(language: str) -> dict[str, Any]:
    languages = tomllib.loads(files("citewatch.demo").joinpath("prose.toml").read_text(encoding="utf-8"))
    return dict(languages[language])
