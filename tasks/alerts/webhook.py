"""Posts an alert as JSON."""

from dataclasses import asdict

import aiohttp
import orjson

from citewatch.schemas.alerts import Alert
from citewatch.tasks.event_loop import run_to_end


def post_alert(url: str, alert: Alert, timeout_s: float) -> str | None:
    """Returns why that failed, in words that hold nothing of the URL, or None if it did not."""
    try:
        status = run_to_end(_post(url, _payload(alert), timeout_s))
    except TimeoutError:
        return f"no answer came in {timeout_s:g} s"
    except (aiohttp.ClientError, OSError, ValueError):
        return "it could not be reached"
    return None if 200 <= status < 300 else f"it answered HTTP {status}"


def _payload(alert: Alert) -> bytes:
    fields = asdict(alert)
    del fields["muted_until"]
    if rate := fields["rate"]:
        del rate["design_effect"]
    return orjson.dumps(fields)


async def _post(url: str, payload: bytes, timeout_s: float) -> int:
    headers = {"Content-Type": "application/json", "User-Agent": "citewatch"}
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=timeout_s), trust_env=True) as session,
        # A redirect would turn the POST into a GET, and the alert would seem delivered.
        session.post(url, data=payload, headers=headers, allow_redirects=False) as reply,
    ):
        return reply.status
