"""Tries what the settings name, without changing the store."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from functools import partial
from itertools import islice

from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.log_rows import Hint, LogRow, Reject, SourceDown
from citewatch.schemas.replies import Reply
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.logs import SourceSettings
from citewatch.schemas.upkeep import Checkup
from citewatch.schemas.wording import counted
from citewatch.setup.first_settings import CONTACT
from citewatch.tasks.alerts import delivery, targets
from citewatch.tasks.checks.support.judges import check_judge, support_version
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.browser.program import find_chromium, why_no_browser
from citewatch.tasks.ingest.sources import pull_sources
from citewatch.warehouse.store import Store

_ROWS_LOOKED_AT = 1000


def checkups(settings: Settings, *, send_test_alert: bool) -> Iterator[Checkup]:
    cursors: dict[str, str] = {}
    yield _checkup(f"store {settings.store}", partial(_try_store, settings, cursors))
    if not settings.sources:
        yield Checkup("sources", True, "none is set, so `citewatch run` needs a LOG")
    for source in settings.sources:
        yield _checkup(f"source {source.name}", partial(_try_source, settings, source, cursors))
    yield Checkup("user agent", True, _contact_in(settings.fetch.user_agent))
    yield _checkup("browser", partial(_try_browser, settings))
    if any(logs.claims for logs in (settings.logs, *settings.sources)):
        yield _checkup("claims", partial(_try_judge, settings))
    yield _checkup("alerts", partial(_try_targets, settings, send_test_alert))


def _checkup(subject: str, attempt: Callable[[], str]) -> Checkup:
    try:
        return Checkup(subject, True, attempt())
    except CitewatchError as error:
        return Checkup(subject, False, str(error))


def _try_store(settings: Settings, cursors: dict[str, str]) -> str:
    store = Store(settings.store)
    snapshot = store.snapshot()
    cursors.update(snapshot.cursors)
    probe = f"locks/probe-{uuid.uuid4().hex}"
    try:
        if [store.folder.create(probe, b"probe") for _ in range(2)] != [True, False]:
            raise CitewatchError("it lets a conditional write replace a file, so racing commits would be lost")
    finally:
        store.folder.delete(probe)
    samples = sum(file.rows for file in snapshot.files_of("samples"))
    if snapshot.damaged:
        damaged = counted(len(snapshot.damaged), "lost or damaged file")
        raise CitewatchError(f"it has {damaged}. Run: citewatch verify --repair")
    return f"writable, with {counted(samples, 'sample')}"


def _try_source(settings: Settings, source: SourceSettings, cursors: Mapping[str, str]) -> str:
    items = list(islice(pull_sources([source], settings.logs, cursors, datetime.now(UTC).date()), _ROWS_LOOKED_AT))
    rows = sum(isinstance(item, LogRow) for item in items)
    rejects = [item for item in items if isinstance(item, Reject)]
    hints = [item.message for item in items if isinstance(item, Hint)]
    for item in items:
        if isinstance(item, SourceDown):
            raise CitewatchError(item.cause)
    if rejects and not rows:
        raise CitewatchError(" ".join([f"no row can be read. {rejects[0]}.", *hints]))
    found = f"{'at least ' if len(items) == _ROWS_LOOKED_AT else ''}{counted(rows, 'row')} to read"
    if rejects:
        found += f", and {len(rejects):,} broken, such as {rejects[0]}"
    return ". ".join([found, *hints])


def _try_browser(settings: Settings) -> str:
    if why_not := why_no_browser(settings.browser):
        return f"off, since {why_not}. A quote that only a page's scripts show will count as a miss"
    from citewatch.tasks.fetch.browser.rendering import Renderer  # Playwright is an extra

    async def render_a_page() -> bool:
        url = "http://start.invalid/"
        page = Reply(url, datetime.now(UTC), 200, (("content-type", "text/html"),), b"<p>A page that loads nothing.")
        async with Renderer(settings) as renderer:
            if (rendered := await renderer.render(url, page)).failure:
                raise CitewatchError(f"{rendered.detail}. Mend it, or set `browser.enabled = false`")
            return renderer.is_sandboxed

    sandbox = "in its sandbox" if run_to_end(render_a_page()) else "without its sandbox, which this system forbids"
    return (
        f"on: {find_chromium(settings.browser)}, {sandbox}, for {counted(settings.browser.budget_pages, 'page')} a run"
    )


def _try_judge(settings: Settings) -> str:
    check_judge(settings)
    return f"the judge {settings.support.judge}:{support_version(settings.support)} is set up; it was asked nothing"


def _contact_in(user_agent: str) -> str:
    if CONTACT.search(user_agent):
        return user_agent
    return "it has no contact address, so a site that minds us can only block us. Add one to `fetch.user_agent`"


def _try_targets(settings: Settings, send: bool) -> str:
    if send:
        return f"a test alert reached {', '.join(delivery.send_test_alert(settings))}"
    if labels := targets.check_targets(settings):
        return f"{', '.join(labels)}: well-formed. Try with --send-test-alert"
    return "no target is set, so alerts show only in the exit status and on the dashboard"
