"""Repairs a store. Each step asks the store what is left to do, so the next repair finishes a killed one."""

from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime

from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ALL_GATE_RESULTS, ALL_JUDGEMENTS, ALL_TALLIES, BODIES, LOSSES, PAGES, TABLES
from citewatch.schemas.upkeep import Verification
from citewatch.schemas.wording import counted
from citewatch.tasks.analysis.archives import remember_figures
from citewatch.tasks.collect import collect
from citewatch.tasks.fetch.stored import StoredPlan
from citewatch.tasks.followups.articles import compare_articles
from citewatch.tasks.followups.first_fetch import unfetched_urls
from citewatch.tasks.followups.support import judge_claims
from citewatch.tasks.prune import ARCHIVING_RUNS
from citewatch.tasks.publish.dashboard import publish_dashboard
from citewatch.tasks.quality.gate import validate_and_publish
from citewatch.warehouse.commit_log import DataFile
from citewatch.warehouse.damage import set_aside_damaged
from citewatch.warehouse.locks import only_run
from citewatch.warehouse.repair import account_for_losses, salvage
from citewatch.warehouse.store import Store
from citewatch.warehouse.verify import sample_problems, verify


def repair_store(settings: Settings) -> Verification:
    """Mends what lost or damaged files did, and verifies the store as it then is."""
    store = Store.existing(settings.store)
    with ExitStack() as locks:
        for name in ("prune", *ARCHIVING_RUNS):
            locks.enter_context(only_run(store.folder, name))
        set_aside_damaged(store, thorough=True)
        before = store.snapshot()
        repairs = [_in_words(store, file, salvage(store, file)) for file in before.damaged]
        if store.snapshot().files_of(LOSSES.name):
            account_for_losses(store)
            repairs += _derive_again(store, settings)
        if store.snapshot().number != before.number:
            publish_dashboard(store, settings)
    return replace(verify(store), repairs=repairs)


def _in_words(store: Store, file: DataFile, rows_lost: int) -> str:
    (table,) = (table for table in TABLES if table.name == file.table)
    saved = f"{store.folder.url(file.path)}: {file.rows - rows_lost:,} of {counted(file.rows, 'row')} saved."
    if not rows_lost:
        return saved
    if table.derived:
        return f"{saved} The others are made again, as far as their pages are archived."
    if table is BODIES:
        return f"{saved} Gone for good: {counted(rows_lost, 'archived page')}, each now with a tombstone."
    return f"{saved} Gone for good: {counted(rows_lost, 'row')} of `{table.name}`."


def _derive_again(store: Store, settings: Settings) -> list[str]:
    """Returns a sentence on each sample that cannot be made whole."""
    with store.views() as views:
        for table, checks in ((ALL_JUDGEMENTS, ["quote"]), (PAGES, [])):
            views.execute("steps/repair/find_unread", table_name=table.name)
            count = views.row("steps/repair/unread_count")["fetches"]
            plan = StoredPlan("Pages read again", views.stream("steps/repair/unread_fetches"), count)
            collect(store, settings, plan, checks=checks)
        samples = views.rows("steps/repair/affected_samples")
    judge_claims(store, settings, datetime.now(UTC).date(), whole_store=True)
    broken = {}
    for row in samples:
        sample, lost_tables = row["sample"], set(row["lost_tables"])
        needs_gate = lost_tables & {ALL_JUDGEMENTS.name, ALL_TALLIES.name, ALL_GATE_RESULTS.name}
        if needs_gate and not row["archive_only"] and not unfetched_urls(store, sample):
            validate_and_publish(store, settings, sample)
        if problems := sample_problems(store, store.snapshot(), sample):
            broken[sample] = problems[-1]
    now = datetime.now(UTC)
    rows = [{"recorded_at": now, "first_sample": sample, "last_sample": sample} for sample in broken]
    store.commit("repair", [store.write_rows(LOSSES, rows)])
    with store.views() as views:
        compare_articles(store, settings, views)
    remember_figures(store)
    stays = "Counts that were published stay, and it gets no new ones."
    return [f"Sample {sample} is incomplete for good: {problem} {stays}" for sample, problem in broken.items()]
