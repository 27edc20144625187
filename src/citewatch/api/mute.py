"""`mute`: holds back the messages of an alert."""

import re
from datetime import timedelta
from typing import Any

from citewatch.api.arguments import Config
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.mutes import Mute
from citewatch.schemas.progress import log
from citewatch.tasks.alerts.mutes import end_mute, mutes_in_force, start_mute
from citewatch.tasks.configuration import load_settings
from citewatch.warehouse.store import Store

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def mute(
    key: str | None = None,
    *,
    length: str | timedelta | None = None,
    end: bool = False,
    config: Config = None,
    **settings: Any,
) -> list[Mute]:
    """Mutes the alert with this key for a `length` such as `7d`, or `end`s its mute. Returns the mutes in force.

    Figures and exit statuses stay as they are. If the alert is open when the mute ends, the next run sends it.
    """
    chosen = load_settings(config, **settings)
    if (length is not None) + end != (key is not None):
        raise BadInputError("Give a KEY with either --for or --end, as in: citewatch mute threshold:quote --for 7d")
    if key is None:
        return list(mutes_in_force(Store.existing(chosen.store)).values())
    from citewatch.tasks.publish.dashboard import post_alerts

    store = Store.existing(chosen.store) if end else Store(chosen.store)
    is_new = not store.snapshot().number
    if length is None:
        end_mute(store, key)
    else:
        start_mute(store, key, _duration(length))
    if is_new:
        log.warning("%s held no store, so this made one. If you meant another, name it with --store.", chosen.store)
    else:
        post_alerts(store, chosen)
    return list(mutes_in_force(store).values())


def _duration(length: str | timedelta) -> timedelta:
    if isinstance(length, str) and (found := re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([smhdw])", length.strip().lower())):
        length = timedelta(**{_UNITS[found[2]]: float(found[1])})
    if isinstance(length, str) or length <= timedelta(0):
        raise BadInputError("--for takes a length of time above 0, such as 30m, 12h, 7d or 2w.")
    return length
