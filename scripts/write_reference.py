"""Writes docs/settings.md and docs/data-dictionary.md from schemas/. Run it as `make docs`."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import TABLES
from citewatch.tasks.configuration import SHORT_NAMES, table_model

DOCS = Path(__file__).parent.parent / "docs"
_GENERATED = "<!-- Written by `make docs` from schemas/. -->\n"

_COMMON_SETTINGS = (
    *("store", "sources", "threshold", "notify", "logs.url_field", "logs.quote_field", "logs.time_field"),
    *("logs.quotes_in_answers", "logs.labels", "fetch.user_agent", "dashboard.location", "archive.keep_days"),
)
_TABLE_HEAD = "| setting | default | meaning |\n|---|---|---|"

_SETTINGS_INTRODUCTION = """\
# Settings

## The ones most users need

`fetch.user_agent` stands for `user_agent` under `[fetch]` in `citewatch.toml`, which `citewatch init` writes.

{common}

## Where settings come from

A setting comes from a flag, or else a `CITEWATCH_*` variable, or else `citewatch.toml`. The file is the one named by
`--config` or `CITEWATCH_CONFIG`, or else the one in the working folder. Paths are relative to the working folder.

| in the file | as a variable | in Python |
|---|---|---|
| `threshold = 0.05` | `CITEWATCH_THRESHOLD=0.05` | `threshold=0.05` |
| `timeout_s = 5` under `[fetch]` | `CITEWATCH_FETCH__TIMEOUT_S=5` | `fetch={{"timeout_s": 5}}` |
| `ages_days = [1, 7]` under `[recheck]` | `CITEWATCH_RECHECK__AGES_DAYS="[1, 7]"` | `recheck={{"ages_days": [1, 7]}}` |

These have a flag, and also go by their name alone, as in `CITEWATCH_ALLOW_PRIVATE=1`: {short_names}.

A wrong name or value is refused with its line and the nearest right name. `CITEWATCH_DEBUG=1` shows the traceback of
a crash, and `NO_COLOR=1` turns colour off.
"""


def settings_page() -> Iterator[str]:
    yield _GENERATED
    common = "\n".join([_TABLE_HEAD, *(_settings_row(name, _field_named(name)) for name in _COMMON_SETTINGS)])
    yield _SETTINGS_INTRODUCTION.format(common=common, short_names=", ".join(f"`{name}`" for name in SHORT_NAMES))
    yield from _settings_table("Top level", Settings)
    for name, field in Settings.model_fields.items():
        if model := table_model(field.annotation):
            yield from _settings_table(f"`[{name}]`" if model is field.annotation else f"`[[{name}]]`", model)


def _settings_table(heading: str, model: type[BaseModel]) -> Iterator[str]:
    yield f"## {heading}\n\n{_TABLE_HEAD}"
    for name, field in model.model_fields.items():
        if name in model.__annotations__ and not table_model(field.annotation):
            yield _settings_row(name, field)
    yield ""


def _settings_row(name: str, field: FieldInfo) -> str:
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    shown = "" if default in (None, (), {}) else f"`{json.dumps(default)}`"
    return f"| `{name}` | {shown} | {' '.join((field.description or '').split())} |"


def _field_named(name: str) -> FieldInfo:
    table, _, key = name.rpartition(".")
    model = table_model(Settings.model_fields[table].annotation) if table else None
    return (model or Settings).model_fields[key]


def dictionary_page() -> Iterator[str]:
    yield _GENERATED
    yield "# Data dictionary\n\nThe tables of the store. [The store](store.md) describes the views over them.\n"
    for table in TABLES:
        yield f"## `{table.name}`\n\n{table.meaning}\n\n| column | type | meaning |\n|---|---|---|"
        for field in table.schema:
            yield f"| `{field.name}` | {_type_name(field.type)} | {field.metadata[b'meaning'].decode()} |"
        yield ""


def _type_name(arrow_type: pa.DataType) -> str:
    return str(arrow_type).partition("<")[0].partition("[")[0]


PAGES = {"settings.md": settings_page, "data-dictionary.md": dictionary_page}

if __name__ == "__main__":
    for file_name, page in PAGES.items():
        (DOCS / file_name).write_text("\n".join(page()), encoding="utf-8")
