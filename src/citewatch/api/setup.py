"""`init` and `doctor`."""

import os
from pathlib import Path
from typing import Any

from citewatch.api.arguments import Config, StrPath
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings
from citewatch.schemas.upkeep import Checkup
from citewatch.setup.first_settings import FirstSettings, checked_contact, look_at, settings_text
from citewatch.tasks.configuration import DEFAULT_FILE, load_settings
from citewatch.tasks.publish.json_lines import output_file


def init(
    log: StrPath | None = None,
    *,
    out: StrPath = DEFAULT_FILE,
    force: bool = False,
    contact: str | None = None,
    **settings: Any,
) -> FirstSettings:
    """Writes a starting settings file, whose source is the log and others like it.

    `contact` is an e-mail address or URL at which the owners of sites can reach you. It goes in the user agent.
    """
    if Path(out).exists() and not force:
        raise BadInputError(f"{out} exists already. Replace it with --force.")
    contact = checked_contact(contact) if contact else None
    chosen = load_settings(Settings(), **settings)
    sample_log = None if log is None else os.fspath(log)
    seen = look_at(sample_log, chosen) if sample_log else None
    with output_file(out) as file:
        file.write(settings_text(sample_log, chosen, contact).encode())
    return FirstSettings(Path(out), seen)


def doctor(*, send_test_alert: bool = False, config: Config = None, **settings: Any) -> list[Checkup]:
    """Checks the store, the sources and the alert targets. It commits nothing and moves no cursor."""
    from citewatch.setup.checkups import checkups

    return list(checkups(load_settings(config, **settings), send_test_alert=send_test_alert))
