"""Tell an export's envelope, such as `{"data": [...], "page": 1}`, from a row that happens to hold a list."""

from functools import lru_cache

from citewatch.tasks.ingest import names
from citewatch.tasks.ingest.paths import plain_name
from citewatch.tasks.ingest.providers import search_apis
from citewatch.tasks.ingest.values import Object, mappings

_MAKE_A_ROW = (names.CITATION_LISTS - {"links"}) | names.ANSWERS | {*names.QUOTE}


def row_lists(value: Object) -> list[str]:
    """The keys of the lists of rows, if this is an envelope."""
    keys = [key for key in _possible_keys(tuple(value)) if isinstance(value[key], list)]
    is_link = "url" in value and not any(mappings(value[key]) for key in keys)
    return [] if not keys or is_link or search_apis.part_of(value) else keys


@lru_cache(maxsize=256)
def _possible_keys(keys: tuple[str, ...]) -> list[str]:
    if any(plain_name(key) in _MAKE_A_ROW for key in keys):
        return []
    return [key for key in keys if plain_name(key) in names.ROW_LISTS]
