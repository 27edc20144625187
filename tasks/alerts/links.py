"""The link of an alert, which opens the dashboard at what is behind it."""

from dataclasses import replace
from pathlib import Path

from citewatch.schemas.alerts import Alert
from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.settings import Settings


def with_link(alert: Alert, settings: Settings) -> Alert:
    """Puts the dashboard's address before the fragment that the alert has for a link, and ends the body with it."""
    link = _address(settings) + (alert.link or "")
    return replace(alert, link=link, body=f"{alert.body}\nDashboard: {link}")


def with_token(alert: Alert, settings: Settings) -> Alert:
    """The alert as its targets get it. Any token of `dashboard_url` is for them alone, and masked everywhere else."""
    address, sign, fragment = (alert.link or "").partition("#")
    if not (alert.link and settings.alerts.dashboard_url and address == _address(settings)):
        return alert
    link = settings.alerts.dashboard_url.partition("#")[0] + sign + fragment
    return replace(alert, link=link, body=alert.body.replace(alert.link, link))


def _address(settings: Settings) -> str:
    if settings.alerts.dashboard_url:
        return mask_secrets(settings.alerts.dashboard_url.partition("#")[0])
    page = (settings.dashboard.location or settings.store.rstrip("/") + "/dashboard").rstrip("/") + "/index.html"
    # A browser would take a `#` after a bare path for part of the file's name.
    return mask_secrets(page) if "://" in page else Path(page).expanduser().absolute().as_uri()
