"""The backfill: citations judged against captures from the time they were made."""

from datetime import date
from pathlib import Path

from prefect import flow
from pydantic import SecretStr

from citewatch.flows.runs import Run, as_code_block, leave_summary, log_names_in, stage, start_run
from citewatch.schemas.backfills import BackfillResult, OldLogs, Search, backfill_lines
from citewatch.schemas.days import Days, days_between, refuse_future_day
from citewatch.schemas.errors import UnfinishedError
from citewatch.schemas.wording import counted
from citewatch.tasks.analysis import archives as findings
from citewatch.tasks.fetch.archives.archive_client import archive_base
from citewatch.tasks.followups import backfill as backfills
from citewatch.tasks.followups.backfill import backfill_from_archive, backfill_from_warcs, checked_warcs
from citewatch.tasks.publish import dashboard
from citewatch.warehouse.damage import require_erasures
from citewatch.warehouse.locks import only_run


@flow(name="citewatch-backfill", persist_result=False)
def backfill(
    logs: list[str | SecretStr] | None = None,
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
    settings_json: SecretStr | None = None,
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
        settings_json: Whole settings, in place of the file and the environment. Prefect does not store them.
    """
    days, names = days_between(first_day, last_day), log_names_in(logs)
    with start_run(config, settings_json, day, store=store, max_gap_days=max_gap_days) as run:
        refuse_future_day(run.day)
        paths = checked_warcs(run.settings, names, warcs or [], archive)
        with only_run(run.store.folder, "backfill"):
            require_erasures(run.store, "a backfill")
            read = freeze_old_logs(run, names, days) if names else None
            unfetched_urls = fetch_live(run, days) if live else 0  # first, as it shows which links are dead
            search = ask_archive(run, archive, days, again) if archive else read_warcs(run, paths, days)
            result = sum_up(run, search, read, unfetched_urls, days, publish_dashboard(run))
    if result.exit_status:
        look_ups = counted(result.search.failed + result.search.dead_links_failed, "look-up")
        left = f"{look_ups} and {counted(result.unfetched_urls, 'live page')}"
        raise UnfinishedError(f"{left} are left to the next run.", result)
    return result


@stage("Read the old logs and freeze an archive-only sample", tag="freeze")
def freeze_old_logs(run: Run, logs: list[str], days: Days | None) -> OldLogs:
    return backfills.freeze_old_logs(run.store, run.settings, logs, run.day, days)


@stage("Judge the captures in the WARC files", tag="collect")
def read_warcs(run: Run, paths: list[Path], days: Days | None) -> Search:
    return backfill_from_warcs(run.store, run.settings, paths, days)


@stage("Judge the captures of {archive}", tag="collect")
def ask_archive(run: Run, archive: str, days: Days | None, again: bool) -> Search:
    return backfill_from_archive(run.store, run.settings, archive_base(archive), days, again)


@stage("Fetch today's pages for the archive-only samples", tag="collect", retry=True)
def fetch_live(run: Run, days: Days | None) -> int:
    return backfills.fetch_live(run.store, run.settings, days)


@stage("Publish the dashboard", tag="publish", retry=True)
def publish_dashboard(run: Run) -> str | None:
    if not run.store.snapshot().number:
        return None
    findings.remember_figures(run.store)
    return dashboard.publish_dashboard(run.store, run.settings)


@stage("Work out what the archives say", tag="analyse", retry=True)
def sum_up(
    run: Run, search: Search, logs: OldLogs | None, unfetched_urls: int, days: Days | None, published: str | None
) -> BackfillResult:
    checked_live, unreadable_live = findings.live_citations(run.store, days)
    result = BackfillResult(
        logs=logs,
        search=search,
        archive_only=findings.archive_only_samples(run.store),
        checked_live=checked_live,
        unreadable_live=unreadable_live,
        dead_links=findings.dead_link_histories(run.store, days),
        unfetched_urls=unfetched_urls,
        dashboard=published,
    )
    leave_summary("backfill", f"# Backfill\n\n{as_code_block(backfill_lines(result))}")
    return result
