"""robots.txt, by RFC 9309."""

import re
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from cachetools import TLRUCache
from yarl import URL

from citewatch.schemas.verdicts import Outcome
from citewatch.tasks.fetch.failures import Failure
from citewatch.tasks.fetch.transport import HopReply

if TYPE_CHECKING:
    from protego import Protego

MAX_SIZE_BYTES = 512 * 1024
MAX_REDIRECTS = 5
KEEP_S = 24 * 3600

_CACHE_BYTES = 8 * 2**20
_LEAST_WEIGHT_BYTES = 512
_AGENT_LINE = re.compile(r"\s*user[\s-]*agent[\s:]*(\*?[\w-]*)", re.IGNORECASE)
# With these the file is "unavailable", which allows everything. Any other failure leaves it "unreachable".
_UNAVAILABLE = frozenset(
    {
        Outcome.BAD_ENCODING,
        Outcome.BAD_URL,
        Outcome.PRIVATE_ADDRESS,
        Outcome.PROVIDER_REDIRECT,
        Outcome.TOO_MANY_REDIRECTS,
    }
)


@dataclass(frozen=True, slots=True)
class Robots:
    """What one host's robots.txt means for us."""

    rules: "Protego | None" = None
    size_bytes: int = 0
    unreachable: Failure | None = None  # why the file could not be fetched; each of the host's pages fails with it
    keep_s: float = KEEP_S

    def refusal(self, url: URL, token: str) -> Failure | None:
        if self.rules is not None and not self.rules.can_fetch(str(url), token):
            return Failure(Outcome.ROBOTS_DISALLOWED, f"{url.origin()}/robots.txt does not allow this page")
        return self.unreachable

    def crawl_delay_s(self, token: str) -> float:
        delay_s = self.rules.crawl_delay(token) if self.rules is not None else None
        return delay_s if delay_s and delay_s > 0 else 0.0  # "nan" is a number too


def read_robots(answer: HopReply, token: str) -> Robots:
    body, failure = answer.body, answer.failure
    if failure and failure.outcome == Outcome.TOO_LARGE:
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]  # half a rule would cover too much
    elif failure and failure.outcome in _UNAVAILABLE:
        return Robots()
    elif failure:
        return Robots(unreachable=Failure(failure.outcome, f"{failure.detail} (asking for robots.txt)"))

    status = answer.status or 0
    if status >= 500:
        detail = f"robots.txt could not be read (status {status}), which forbids the whole host for now"
        return Robots(unreachable=Failure(Outcome.ROBOTS_UNREADABLE, detail))
    if status >= 300 or not body:
        return Robots()
    from protego import Protego

    lines = body.decode("utf-8-sig", errors="replace").splitlines()
    return Robots(Protego.parse("\n".join(_if_ours(line, token) for line in lines)), len(body))


def _if_ours(line: str, token: str) -> str:
    """Blanks other agents' names: protego copies each rule for each agent, so a small file could take gigabytes."""
    found = _AGENT_LINE.match(line)
    if not found:
        return line
    return f"User-agent: {found[1] if found[1].lower() in ('*', token.lower()) else ''}"


def product_token(user_agent: str) -> str:
    """Our name in robots.txt: `acme` for `acme/1.0`, and for `Mozilla/5.0 (compatible; acme/1.0)`."""
    found = re.search(r"compatible; *([\w-]+)", user_agent) or re.search(r"([\w-]+)", user_agent)
    return found[1] if found else user_agent


def robots_cache() -> TLRUCache[str, Robots]:
    """By origin, and bounded by the size of the files."""
    return TLRUCache(
        _CACHE_BYTES,
        lambda origin, robots, now: now + robots.keep_s,
        timer=time.time,  # the monotonic clock stands still while a machine sleeps
        getsizeof=lambda robots: min(_LEAST_WEIGHT_BYTES + robots.size_bytes, _CACHE_BYTES),
    )
