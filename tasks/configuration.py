"""Settings come from arguments, then `CITEWATCH_*` variables, then `citewatch.toml`.

pydantic-settings is not used: it merges these before validating, so an error could not name its line or variable.
"""

import difflib
import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import ErrorDetails

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.progress import log
from citewatch.schemas.settings import Settings

DEFAULT_FILE = "citewatch.toml"
_PREFIX = "CITEWATCH_"
_FILE_VARIABLE = "CITEWATCH_CONFIG"
_DEBUG_VARIABLE = "CITEWATCH_DEBUG"

# A setting that has a flag goes by the flag's name too, without its table.
SHORT_NAMES = {
    "allow_private": "fetch",
    "private_hosts": "fetch",
    "documents": "fetch",
    "max_wait_s": "fetch",
    "format": "logs",
    "quote_field": "logs",
    "url_field": "logs",
    "time_field": "logs",
    "quotes_in_answers": "logs",
    "provider": "logs",
    "claims": "logs",
    "document_field": "logs",
    "timezone": "logs",
    "date_order": "logs",
    "max_gap_days": "backfill",
    "keep_days": "archive",
}

Location = tuple[str | int, ...]
Values = dict[str, Any]


@dataclass(frozen=True)
class _SettingsLayer:
    """The settings from one place: the file, a variable or the arguments."""

    values: Values
    place_of: Callable[[Location], str] = lambda _: ""  # where a setting was given, for an error


def load_settings(config: Settings | str | os.PathLike[str] | None = None, /, **overrides: Any) -> Settings:
    """Loads the settings. `config` is their file, or whole settings that no file or variable changes.

    An override is a setting (`threshold=0.05`, `allow_private=True`) or a table (`fetch={"timeout_s": 5}`).
    One that is None is left out.
    """
    if isinstance(config, Settings):
        layers = [_SettingsLayer(config.model_dump(exclude_unset=True))]
    else:
        layers = [*_file_layers(config), *_variable_layers(os.environ)]
    given = {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in overrides.items()}
    layers.append(_SettingsLayer(_in_tables({name: value for name, value in given.items() if value is not None})))
    return _validated(layers)


def with_variables(settings: Settings, variables: Mapping[str, str]) -> Settings:
    """The settings as these `CITEWATCH_*` variables change them."""
    return _validated([_SettingsLayer(settings.model_dump(exclude_unset=True)), *_variable_layers(variables)])


def as_json(settings: Settings) -> str:
    """The settings that were given, secrets included, for another process."""

    def revealed(value: object) -> str:
        return value.get_secret_value() if isinstance(value, SecretStr) else str(value)

    return json.dumps(settings.model_dump(exclude_unset=True), default=revealed)


def as_variables(settings: Settings) -> dict[str, str]:
    """The `CITEWATCH_*` variables that give another process these settings, secrets included."""
    return {
        f"{_PREFIX}{name.upper()}": value if isinstance(value, str) else json.dumps(value)
        for name, value in json.loads(as_json(settings)).items()
    }


def _validated(layers: list[_SettingsLayer]) -> Settings:
    merged: Values = {}
    for layer in layers:
        merged = _merged(merged, layer.values)
    try:
        return Settings.model_validate(merged)
    except ValidationError as error:
        raise BadInputError("\n".join(_explained(problem, layers) for problem in error.errors())) from None


def _file_layers(config: str | os.PathLike[str] | None) -> Iterator[_SettingsLayer]:
    named = config or os.environ.get(_FILE_VARIABLE)
    path = Path(named or DEFAULT_FILE)
    if not named and not path.is_file():
        return
    from citewatch.tasks.ingest.decoding import decode_text

    try:
        text = decode_text(path.read_bytes(), str(path)).replace("\r\n", "\n").replace("\r", "\n")
        values = tomllib.loads(text)
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}. Write one with: citewatch init") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInputError(f"{path}: not valid TOML: {error}{_look_alike(text, error)}") from None
    yield _SettingsLayer(_in_tables(values), lambda location: f"{path}, line {_line_of(location, text)}: ")


def _look_alike(text: str, error: tomllib.TOMLDecodeError) -> str:
    """A sentence that names the odd character at the error, such as a curly quote pasted from a web page."""
    place = re.search(r"at line (\d+), column (\d+)", str(error))
    character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if character.isascii() or character.isalnum():
        return ""
    return f". There is a {unicodedata.name(character, 'stray character').lower()} there."


def _variable_layers(variables: Mapping[str, str]) -> Iterator[_SettingsLayer]:
    known = [*Settings.model_fields, *SHORT_NAMES]
    for variable, text in sorted(variables.items()):
        if not variable.startswith(_PREFIX) or variable in (_FILE_VARIABLE, _DEBUG_VARIABLE) or not text:
            continue
        names = variable.removeprefix(_PREFIX).lower().split("__")
        if len(names) == 1 and names[0] not in known:
            # It may well be the user's own, such as the token of a source.
            for near in difflib.get_close_matches(names[0], known, 1, 0.8):
                log.warning("%s is not a setting. Did you mean %s%s?", variable, _PREFIX, near.upper())
            continue
        value: Any = _parsed(text)
        for name in reversed(names):
            value = {name: value}
        yield _SettingsLayer(_in_tables(value), lambda _, variable=variable: f"{variable}: ")  # type: ignore[misc]


def _parsed(text: str) -> object:
    """Parses a variable that holds a JSON list or table. Other text is left for the models to convert."""
    try:
        return json.loads(text) if text.lstrip().startswith(("[", "{")) else text
    except json.JSONDecodeError:
        return text


def _in_tables(values: Values) -> Values:
    placed: Values = {}
    for name, value in values.items():
        if isinstance(value, BaseModel):
            value = value.model_dump(exclude_unset=True)
        placed = _merged(placed, {SHORT_NAMES[name]: {name: value}} if name in SHORT_NAMES else {name: value})
    return placed


def _merged(lower: Values, higher: Values) -> Values:
    both_tables = [name for name in higher if isinstance(higher[name], dict) and isinstance(lower.get(name), dict)]
    return lower | higher | {name: _merged(lower[name], higher[name]) for name in both_tables}


def _explained(problem: ErrorDetails, layers: list[_SettingsLayer]) -> str:
    """The message for one wrong setting. It never shows the value, which may be a secret."""
    location = problem["loc"]
    layer = max(reversed(layers), key=lambda layer: _depth_held(layer.values, location))
    name = ".".join(part for part in location if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        return f"{layer.place_of(location)}there is no setting `{name}`.{_suggestion(name)}"
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{layer.place_of(location)}setting `{name}`: {cause[:1].lower()}{cause[1:]}"


def _depth_held(value: object, location: Location) -> int:
    if location and isinstance(value, Mapping) and location[0] in value:
        return 1 + _depth_held(value[location[0]], location[1:])
    return 0


def _suggestion(name: str) -> str:
    table, _, key = name.lower().rpartition(".")

    def likeness(known: str) -> float:
        known_table, _, known_key = known.rpartition(".")
        return difflib.SequenceMatcher(None, key, known_key).ratio() + (0.15 if known_table == table else 0)

    nearest = max(_names(Settings), key=likeness)
    return f" Did you mean `{nearest}`?" if likeness(nearest) >= 0.6 else " docs/settings.md lists them all."


def _names(model: type[BaseModel]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield name
        if table := table_model(field.annotation):
            yield from (f"{name}.{inner}" for inner in _names(table))


def table_model(annotation: object) -> type[BaseModel] | None:
    """The model of a field that is a table, or a list of tables."""
    candidates = (annotation, *get_args(annotation))
    return next((each for each in candidates if isinstance(each, type) and issubclass(each, BaseModel)), None)


def _line_of(location: Location, text: str) -> int:
    """The line of a setting. tomllib keeps no positions, so the text is searched for each part of its name."""
    start, pattern = 0, None
    for part in location:
        if isinstance(part, str):
            pattern = re.compile(rf"^[^#\n=]*?(?<![\w-]){re.escape(part)}[\"']?\s*[=.\]]", re.MULTILINE)
            start = found.start() if (found := pattern.search(text, start)) else start
        elif pattern and len(headers := list(pattern.finditer(text, start))) > part:
            start = headers[part].start()
    return text.count("\n", 0, start) + 1
