"""Data where prose was expected. Its strings stand in quotation marks too, but they are no quotations."""

import json
import re
from collections.abc import Iterator

from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.cleaning import is_web_address
from citewatch.tasks.ingest.limits import MAX_NESTING
from citewatch.tasks.ingest.paths import plain_name
from citewatch.tasks.ingest.values import Object, text

# A key with the start of its value, as JSON, Python's repr and logfmt write them.
_MEMBER = re.compile(
    r"""<[a-z][^<>]{0,500}+>
    | (?P<member> (?:[{,]|^)\s{0,80}+\\?["'][\w.-]{1,60}+\\?["']:\ ?\\?["'\[{] | \w=["'] )""",
    re.VERBOSE | re.MULTILINE,
)
_JSON_START = re.compile(r"""\s*+(?:```(?:json)?\s*+)?(?=\{\s*+"|\[\s*+\{)""")
_MAX_WORDS_A_MEMBER = 40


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
