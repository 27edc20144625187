"""Writes a starting `citewatch.toml` from a look at a sample log."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from citewatch.schemas.errors import BadInputError
from citewatch.schemas.log_rows import Hint, LogRow, Reject
from citewatch.schemas.progress import log
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Kind
from citewatch.schemas.wording import counted
from citewatch.tasks.ingest.logs import read_logs

CONTACT = re.compile(r"https?://[\w.:-]+(?:/[!#-'*-~]*)?|[\w.%+'-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_ROWS_LOOKED_AT = 10_000
_DATE_IN_NAME = re.compile(r"20\d\d[-_]?[01]\d[-_]?[0-3]\d")

_TEMPLATE = """\
# Settings of citewatch. Flags and CITEWATCH_* variables override them; docs/settings.md lists them all.

store = {store}
threshold = {threshold}  # alert when over this share of quotes is not on its page

# Alerts go to apprise URLs. These hold secrets, so give them in the environment:
#   export CITEWATCH_NOTIFY="slack://TOKEN_A/TOKEN_B/TOKEN_C"

# What `citewatch run` pulls each night. docs/logs.md has SQL and HTTP sources too.
[[sources]]
name = "production"
path = {path}
{log_settings}
[fetch]
# Tell the owners of sites how to reach you.
{user_agent}
{fetch_settings}
[archive]
# keep_days = 120  # `citewatch prune` then removes older page bodies
"""


@dataclass(frozen=True)
class FirstSettings:
    path: Path
    seen: str | None  # what the sample log holds, in one line


def look_at(sample_log: str, settings: Settings) -> str:
    kinds: Counter[str] = Counter()
    for item in islice(read_logs([sample_log], settings.logs), _ROWS_LOOKED_AT):
        match item:
            case LogRow():
                kinds["bare link" if item.kind == Kind.LINK else item.kind] += 1
            case Reject():
                kinds["broken row"] += 1
            case Hint():
                log.warning("%s", item.message)
    return ", ".join(counted(count, kind) for kind, count in kinds.most_common())


def checked_contact(contact: str) -> str:
    contact = contact.strip().removeprefix("mailto:")
    if not CONTACT.fullmatch(contact):
        examples = "bots@example.com or https://example.com/bots"
        raise BadInputError(f"{contact!r} is not a contact address. Write one in ASCII, like {examples}.")
    return contact


def settings_text(sample_log: str | None, settings: Settings, contact: str | None) -> str:
    """The file's text, with the settings that were needed to read the sample."""
    product = settings.fetch.user_agent.partition(" ")[0]
    user_agent = _toml(f"{product} (+{contact or 'https://example.com/contact'})")
    return _TEMPLATE.format(
        user_agent=f"{'' if contact else '# '}user_agent = {user_agent}",
        store=_toml(settings.store),
        threshold=settings.threshold,
        path=_toml(_every_night_of(sample_log) if sample_log else "logs/*.jsonl"),
        log_settings=_assignments(settings.logs.model_dump(exclude_defaults=True)),
        fetch_settings=_assignments(
            settings.fetch.model_dump(include={"allow_private", "private_hosts", "documents"}, exclude_defaults=True)
        ),
    )


def _every_night_of(sample_log: str) -> str:
    """Turns a date in the file's name into `*`, to match every night's file."""
    return _DATE_IN_NAME.sub("*", sample_log) if _DATE_IN_NAME.search(Path(sample_log).name) else sample_log


def _assignments(values: dict[str, object]) -> str:
    return "".join(f"{name} = {_toml(value)}\n" for name, value in values.items())


def _toml(value: object) -> str:
    """Strings, booleans and lists of strings are written alike in JSON and TOML."""
    return json.dumps(value, ensure_ascii=False)
