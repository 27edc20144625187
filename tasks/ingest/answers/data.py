"""Tells data from prose, and reads the answers that a model wrote as JSON."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.limits import MAX_NESTING
from citewatch.tasks.ingest.values import Object, plain_name, text

# A key with the start of its value, as JSON, Python's repr and logfmt write them.
_MEMBER = re.compile(
    r"""<[a-z][^<>]{0,500}+>
    | (?P<member> (?:[{,]|^)\s{0,80}+\\?["'][\w.-]{1,60}+\\?["']:\ ?\\?["'\[{] | \w=["'] )""",
    re.VERBOSE | re.MULTILINE,
)
_JSON_START = re.compile(r"""\s*+(?:```(?:json)?\s*+)?(?=\{\s*+"|\[\s*+\{)""")
_MAX_WORDS_A_MEMBER = 40


class NamedCitation(NamedTuple):
    """An object that has a URL. Its quote or its claim may be empty."""

    url: str
    quote: str
    claim: str


def has_members(paragraph: str) -> bool:
    return any(match["member"] for match in _MEMBER.finditer(paragraph))


def is_mostly_data(prose: str) -> bool:
    members = sum(bool(match["member"]) for match in _MEMBER.finditer(prose))
    return members > 1 and members * _MAX_WORDS_A_MEMBER > prose.count(" ")


def structured_answer(answer: str) -> tuple[str, list[NamedCitation]] | None:
    """The prose and the citations of an answer that the model wrote as JSON. None for any other."""
    if not (start := _JSON_START.match(answer)):
        return None
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(answer, start.end())
    except (ValueError, RecursionError):
        return None
    parts = list(_parts(value, 0))
    prose = [part for part in parts if isinstance(part, str)]
    citations = [found for part in parts if isinstance(part, dict) and (found := _citation_in(part))]
    return "\n\n".join([*prose, answer[end:].lstrip("\n`")]), citations


def _parts(value: object, depth: int) -> Iterator[object]:
    yield value
    if isinstance(value, dict | list) and depth < MAX_NESTING:
        for member in value.values() if isinstance(value, dict) else value:
            yield from _parts(member, depth + 1)


def _citation_in(value: Object) -> NamedCitation | None:
    members = {plain_name(key): text(member).strip() for key, member in value.items()}
    url = next((members[name] for name in names.URL + names.PERHAPS_URL if is_web_address(members.get(name))), "")
    quote = next(filter(None, map(members.get, names.QUOTE)), "")
    claim = next(filter(None, map(members.get, names.CLAIM)), "")
    return NamedCitation(url, quote, claim) if url else None
