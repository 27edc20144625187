"""Whether there is a browser to use, and how it is started so that it can open no connection."""

import shutil
from importlib.util import find_spec

from citewatch.schemas.settings import BrowserSettings

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")

# Requests are answered by us before they reach Chromium's network. Whatever goes another way, such as a WebSocket,
# a prefetch or WebRTC, has to use a proxy whose name, like every name and address, is not found.
OFFLINE_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # its name in the headless shell
    "--disable-quic",
    "--disable-gpu",
)


def find_chromium(settings: BrowserSettings) -> str | None:
    return next(filter(None, map(shutil.which, (settings.program,) if settings.program else _NAMES)), None)


def why_no_browser(settings: BrowserSettings) -> str | None:
    """None if pages can be rendered."""
    if not settings.enabled or not settings.budget_pages:
        return "the settings turn it off"
    if find_spec("playwright") is None:
        return "citewatch was installed without its `browser` extra"
    if find_chromium(settings) is None:
        return f"there is no program {settings.program}" if settings.program else "Chromium is not on PATH"
    return None
