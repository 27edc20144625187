"""The backfill: citations judged against captures from the time they were made."""

from datetime import UTC, date, datetime
from pathlib import Path

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from citewatch.flows.runtime import settings_of_run
from citewatch.schemas.backfill_wording import backfill_lines
from citewatch.schemas.backfills import BackfillResult, OldLogs, Search
from citewatch.schemas.days import Days, days_between
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.settings import Settings
from citewatch.schemas.wording import counted
from citewatch.tasks.analysis import archives as findings
from citewatch.tasks.fetch.archives.archive_client import archive_base
from citewatch.tasks.followups import backfill as backfills
from citewatch.tasks.followups.backfill import backfill_from_archive, backfill_from_warcs, checked_warcs
from citewatch.tasks.publish import dashboard
from citewatch.warehouse.locks import only_run
from citewatch.warehouse.store import Store


class UnfinishedBackfillError(CitewatchError):
    """Makes Prefect show as failed a run that leaves work to the next. The caller still gets the result."""

    def __init__(self, result: BackfillResult) -> None:
        left = f"{counted(result.search.failed, 'citation')} and {counted(result.unfetched_urls, 'live page')}"
        super().__init__(f"{left} are left to the next run.")
        self.result = result


@flow(name="citewatch-backfill", persist_result=False)
def backfill(
    logs: list[str] | None = None,
    warcs: list[str] | None = None,
    archive: str | None = None,
    first_day: date | None = None,
    last_day: date | None = None,
    max_gap_days: float | None = None,
    again: bool = False,
    live: bool = False,
    day: date | None = None,
    store: str | None = None,
    config: str | None = None,
) -> BackfillResult:
    """Judges the stored citations, and those of old logs, against the capture nearest to the time of each.

    Args:
        logs: Old log files, folders or globs. Their new citations form an archive-only sample.
        warcs: WARC or WACZ files, folders or globs.
        archive: In place of `warcs`, a Memento archive's base URL, or `wayback`. It is told the cited URLs.
        first_day: Only citations from this day on.
        last_day: Only citations up to this day.
        max_gap_days: How far a capture may be from its citation, in place of the configured limit.
        again: Ask the archive about citations that it has answered for, too.
        live: Fetch today's pages for archive-only citations too, as re-checks.
        day: The day of log rows that have no time. The default is today, in UTC.
        store: The store, in place of the configured one.
        config: The settings file. The default is citewatch.toml.
    """
    settings = settings_of_run(config, store=store, max_gap_days=max_gap_days)
    days = days_between(first_day, last_day)
    paths = checked_warcs(settings, logs or [], warcs or [], archive)
    with only_run(Store(settings.store).folder, "backfill"):
        read = freeze_old_logs(settings, logs, day or datetime.now(UTC).date(), days) if logs else None
        search = ask_archive(settings, archive, days, again) if archive else read_warcs(settings, paths, days)
        unfetched_urls = fetch_live(settings, days) if live else 0
        result = sum_up(settings, search, read, unfetched_urls, days, publish_dashboard(settings))
    if result.exit_status:
        raise UnfinishedBackfillError(result)
    return result


@task(task_run_name="Read the old logs and freeze an archive-only sample", cache_policy=NO_CACHE)
def freeze_old_logs(settings: Settings, logs: list[str], day: date, days: Days | None) -> OldLogs:
    return backfills.freeze_old_logs(Store(settings.store), settings, logs, day, days)


@task(task_run_name="Judge the captures in the WARC files", cache_policy=NO_CACHE)
def read_warcs(settings: Settings, paths: list[Path], days: Days | None) -> Search:
    return backfill_from_warcs(Store(settings.store), settings, paths, days)


@task(task_run_name="Judge the captures of {archive}", cache_policy=NO_CACHE)
def ask_archive(settings: Settings, archive: str, days: Days | None, again: bool) -> Search:
    return backfill_from_archive(Store(settings.store), settings, archive_base(archive), days, again)


@task(task_run_name="Fetch today's pages for the archive-only samples", cache_policy=NO_CACHE)
def fetch_live(settings: Settings, days: Days | None) -> int:
    return backfills.fetch_live(Store(settings.store), settings, days)


@task(task_run_name="Publish the dashboard", cache_policy=NO_CACHE)
def publish_dashboard(settings: Settings) -> str | None:
    store = Store(settings.store)
    if not store.snapshot().number:
        return None
    findings.remember_figures(store)
    return dashboard.publish_dashboard(store, settings)


@task(task_run_name="Work out what the archives say", cache_policy=NO_CACHE)
def sum_up(
    settings: Settings,
    search: Search,
    logs: OldLogs | None,
    unfetched_urls: int,
    days: Days | None,
    published: str | None,
) -> BackfillResult:
    store = Store(settings.store)
    checked_live, unreadable_live = findings.live_citations(store, days)
    result = BackfillResult(
        logs=logs,
        search=search,
        archive_only=findings.archive_only_samples(store),
        checked_live=checked_live,
        unreadable_live=unreadable_live,
        unfetched_urls=unfetched_urls,
        dashboard=published,
    )
    # Indented, it is a code block, in which text from a WARC stays text.
    text = "".join(f"    {line}\n" for line in "\n".join(backfill_lines(result)).splitlines())
    create_markdown_artifact(f"# Backfill\n\n{text}", key="citewatch-backfill", description="What the archives say")
    return result
