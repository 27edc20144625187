"""The places that alerts go to. A target's URL holds secrets, so only its label and fingerprint leave this module."""

import logging
import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import pbkdf2_hmac
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr

from citewatch.schemas.alerts import Alert, AlertState
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings

_SCHEME = re.compile(r"([a-z][a-z0-9]{0,19})://", re.IGNORECASE)
_STATUS = re.compile(r"error=(\d{3})\b")
_LEVELS = {AlertState.RAISED: "warning", AlertState.SUMMARY: "info"}
_STRETCH_ROUNDS = 100_000  # so that a fingerprint does not give away a weak password


@dataclass(frozen=True)
class Target:
    position: int
    url: SecretStr
    sources: frozenset[str] | None = None  # if set, it gets the alerts on these sources only
    is_webhook: bool = False

    def __str__(self) -> str:
        scheme = _SCHEME.match(self.url.get_secret_value())
        name = "webhook" if self.is_webhook else "notify target"
        return f"{name} {self.position}" + (f" ({scheme[1]}://…)" if scheme else "")

    @cached_property
    def fingerprint(self) -> str:
        salt = b"citewatch webhook" if self.is_webhook else b"citewatch"
        return pbkdf2_hmac("sha256", self.url.get_secret_value().encode(), salt, _STRETCH_ROUNDS, 8).hex()

    def send(self, alert: Alert, timeout_s: float) -> str | None:
        """Sends the alert. Returns why that failed, or None if it did not."""
        if self.is_webhook:
            from citewatch.tasks.alerts.webhook import post_alert

            return post_alert(self.url.get_secret_value(), alert, timeout_s)
        import apprise

        service = _service(self)
        if service is None:
            return "its URL is not valid"
        if service.secure_protocol == "pagerduty":  # a recovery resolves its incident, and wakes nobody
            if alert.state == AlertState.SUMMARY:  # nobody is to be woken for it
                return None
            service.dedup = service.dedup or f"citewatch:{alert.key}"[:255]
            service.action = service.action if "action=" in self.url.get_secret_value() else "map"
        sender = apprise.Apprise(asset=service.asset)
        sender.add(service)
        level = apprise.NotifyType(_LEVELS.get(alert.state, "success"))
        title = f"citewatch: {alert.title}"
        with sender.notify(alert.body, title, level, body_format="text", timeout=timeout_s) as result:
            if result:
                return None
            if result.timeout_count:
                return f"no answer came in {timeout_s:g} s"
            status = _STATUS.search(" ".join(entry.message for entry in result.logs()))
        return f"it answered HTTP {status[1]}" if status else "it could not be reached, or refused the message"


def targets_of(settings: Settings) -> list[Target]:
    """The targets that the settings name. A URL that is given twice is one target."""
    found: dict[SecretStr, frozenset[str] | None] = dict.fromkeys(settings.notify)
    for url in (url for source in settings.sources for url in source.notify):
        found.setdefault(url, frozenset(source.name for source in settings.sources if url in source.notify))
    webhooks = [Target(place, url, is_webhook=True) for place, url in enumerate(dict.fromkeys(settings.webhook), 1)]
    return [Target(position, *each) for position, each in enumerate(found.items(), start=1)] + webhooks


def check_targets(settings: Settings) -> list[str]:
    """The targets' labels. Raises BadInputError if a URL is not valid. Nothing is sent."""
    targets = targets_of(settings)
    if invalid := [str(target) for target in targets if target.is_webhook and not _is_web_url(target.url)]:
        raise BadInputError(f"Cannot send alerts to {' or '.join(invalid)}: write it like https://HOST/PATH.")
    if invalid := [str(target) for target in targets if not target.is_webhook and _service(target) is None]:
        raise BadInputError(
            f"Cannot send alerts to {' or '.join(invalid)}: it is not an apprise URL, or it lacks a part. "
            "Write it like json://HOST:PORT/PATH, mailtos://USER:PASSWORD@HOST?to=ADDRESS or slack://TOKEN/CHANNEL."
        )
    return [str(target) for target in targets]


def _is_web_url(url: SecretStr) -> bool:
    try:
        parts = urlsplit(url.get_secret_value())
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def without_secrets(text: str, settings: Settings) -> str:
    for target in targets_of(settings):
        if url := target.url.get_secret_value():
            text = text.replace(url, str(target))
    return text


def _service(target: Target) -> Any:
    import apprise

    asset = apprise.AppriseAsset(app_id="citewatch", app_desc="citewatch", image_url_mask="", image_url_logo="")
    # Apprise logs parts of a URL, and the whole of one that it cannot parse.
    its_log = logging.getLogger("apprise")
    its_log.propagate, its_log.disabled = False, True
    its_log.setLevel(logging.WARNING)  # a failure's cause is in its warnings, which a quiet root logger would drop
    try:
        return apprise.Apprise.instantiate(target.url.get_secret_value(), asset)
    except ValueError:
        return None
    finally:
        its_log.disabled = False
