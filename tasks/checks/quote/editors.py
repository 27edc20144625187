"""An editor's words in square brackets, as in "In March [the board] voted" for "In March it voted"."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz.distance import Prefix

from citewatch.tasks.checks.quote.forms import loose_form
from citewatch.tasks.checks.quote.page_index import PageIndex
from citewatch.tasks.checks.quote.quotes import OMISSION
from citewatch.tasks.checks.quote.words import has_negation, is_long_enough, word_count

_BRACKET = re.compile(r"[A-Za-zÀ-ž]{0,30}\[[^\[\]\n]{0,80}\](?:['’]s\b|[A-Za-zÀ-ž]*)")
_MOST_BRACKETS = 8
_MOST_WORDS = 8
_MOST_REPLACED_WORDS = 5
_CONTEXT_WORDS = 4
_MOST_PLACES = 16
_CLAUSE_END = re.compile(r"[\n.,;:!?\"“”«»。，]")


def _words(*texts: str) -> frozenset[str]:
    return frozenset(loose_form(" ".join(texts)).split())


_DETERMINERS = _words(
    "the a an this that these those its his her their our my your",
    "der die das den dem des ein eine dieser diese dieses diesen diesem sein seine ihr ihre unser unsere",
    "le la les l un une ce cet cette ces son sa ses leur notre el los las una este esta estos estas su sus",
    "il lo gli questo questa o os as um uma de het een deze dit",
)
# Words that only point, to a thing or to a time. An editor swaps them to fit a quote into a sentence.
_POINTERS = _DETERMINERS | _words(
    "i me we us you he him she it they them mine ours theirs who which here there then now today yesterday so s",
    "myself ourselves himself herself itself themselves am is are was were has have had do does did m re ve",
    "ich wir uns er sie es ihn ihm ihnen dies dort hier ist sind war waren hat haben",
    "je j nous elle ils elles lui eux cela ça y en yo él ella ellos ellas nosotros esto eso allí aquí",
    "io noi lei loro esso essa eu nós ele ela eles elas isso isto ik wij we hij zij ze",
    "я мы он она оно они его её их ему ей им это там здесь 他她它们我这那其此 彼女それこ",
)
# Words that say nothing after a determiner, as in "this kind of thing".
_VAGUE = _words(
    "kind kinds sort sorts type of thing things stuff whole same very particular guy guys people folks place"
)
# Nouns by which a text refers to what it has named, as in "the Danish shipping company".
_REFERENTS = _words(
    "company firm group giant maker retailer bank agency organisation organization charity club team party government",
    "department council court university city town country minister president leader senator governor chief executive",
    "director spokesman spokeswoman spokesperson author actor singer star player coach man woman old",
    "unternehmen konzern hersteller behörde verein entreprise société groupe empresa compañía azienda società bedrijf",
)
_NOT_A_MODIFIER = _words("s of for against with by to and or in on at from von de di") | _POINTERS
_ENDINGS = _words("s es e d ed ing y ies ied n en t te ten st") | {""}
_FIGURES = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen",
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred hundreds thousand thousands",
    "million millions billion billions trillion dozen dozens half twice double percent",
    "all most many some few only every always almost nearly rarely seldom more less fewer least minus",
    "zwei drei vier fünf sechs sieben acht neun zehn hundert tausend millionen milliarden alle nur wenige",
    "deux trois quatre cinq sept huit dix cent mille milliards tous dos tres cuatro cinco seis siete ocho nueve diez",
    "cien mil millones todos due tre quattro cinque dieci cento milioni tutti два три пять десять сто тысяч все",
    "二两三四五六七八九十百千万亿",
)


def with_the_pages_words(text: str, index: PageIndex) -> str:
    """The text with the page's words in place of each bracket that only explains them."""
    brackets = [found for found in _BRACKET.finditer(text) if not OMISSION.search(found[0])] if "[" in text else []
    if not brackets or len(brackets) > _MOST_BRACKETS:
        return text
    edges = [0, *(edge for found in brackets for edge in found.span()), len(text)]
    between = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if not is_long_enough(" ".join([*between, *("x" for _ in brackets)])):
        return text
    parts = [between[0]]
    for n, found in enumerate(brackets):
        added = loose_form(found[0].replace("[", "").replace("]", "")).split()
        before = loose_form(OMISSION.split(between[n])[-1]).split()[-_CONTEXT_WORDS:]
        after = loose_form(OMISSION.split(between[n + 1])[0]).split()[:_CONTEXT_WORDS]
        is_open = word_count(found[0]) <= _MOST_WORDS and not _asserts(added, index)
        is_name = found[0].removeprefix("[").removeprefix("the ")[:1].isupper() and not found[0].startswith("[The ")
        gaps = _gaps(before, after, index) if is_open else ()
        gap = next((gap for gap in gaps if _explains(added, gap, is_name, index)), None)
        parts += found[0] if gap is None else f" {' '.join(gap)} ", between[n + 1]
    return "".join(parts)


def _gaps(before: Sequence[str], after: Sequence[str], index: PageIndex) -> Iterator[list[str]]:
    """The words that the page has in the bracket's place. At an end of the quote, they reach to the clause's end."""
    left, right = " ".join(before), " ".join(after)
    for hit in islice(index.find_all(left or right), _MOST_PLACES) if left or right else ():
        if left and right:
            following = index.loose[hit[1] : hit[1] + 200 + len(right)].split()
            sizes = range(_MOST_REPLACED_WORDS + 1)
            yield from (following[:n] for n in sizes if " ".join(following[n : n + len(after)]).startswith(right))
            continue
        start, end = index.span_of(hit)
        if left:
            words = loose_form(_CLAUSE_END.split(index.text[end - 1 : end + 200])[0][1:]).split()
            yield from (words[:n] for n in range(min(len(words), 1), min(len(words), _MOST_REPLACED_WORDS) + 1))
        else:
            words = loose_form(_CLAUSE_END.split(index.text[max(start - 200, 0) : start])[-1]).split()
            yield from (words[-n:] for n in range(min(len(words), 1), min(len(words), _MOST_REPLACED_WORDS) + 1))


def _asserts(words: Sequence[str], index: PageIndex) -> bool:
    """Whether the words hold a negation, a figure or a sign."""
    return has_negation(" ".join(words), index.page.language) or any(
        word in _FIGURES or any(map(str.isdigit, word)) or not word[0].isalpha() for word in words
    )


def _explains(added: Sequence[str], replaced: Sequence[str], is_name: bool, index: PageIndex) -> bool:
    """Whether the bracket adds words, names what a pronoun or "the company" means, or changes a word's ending."""
    if _asserts(replaced, index):
        return False
    has_determiner = len(replaced) > 1 and replaced[0] in _DETERMINERS
    if has_determiner and ((is_name and _is_description(replaced[1:], index)) or _VAGUE.issuperset(replaced[1:])):
        return True
    if len(replaced) == 3 and replaced[1] in ("and", "of") and {replaced[0], replaced[2]} <= _POINTERS | {"both"}:
        return True  # "he and I"
    return all(word in _POINTERS or any(_same_stem(word, other) for other in added) for word in replaced)


def _is_description(words: Sequence[str], index: PageIndex) -> bool:
    """Whether the words are a common noun and its modifiers. A name in place of another name is a changed word."""
    if len(words) > 1:
        return words[-1] in _REFERENTS and _NOT_A_MODIFIER.isdisjoint(words)
    return (
        index.page.language == "de" or words[0] in _REFERENTS or not re.search(rf"\w {words[0].title()}\b", index.text)
    )


def _same_stem(word: str, other: str) -> bool:
    stem = Prefix.similarity(word, other)
    return word == other or (stem >= 3 and {word[stem:], other[stem:]} <= _ENDINGS)
