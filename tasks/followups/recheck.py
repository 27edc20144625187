"""Decides which citations are due to be fetched again, and keeps the record of each round."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, timedelta

import pyarrow as pa

from citewatch.schemas.drift import Rechecked
from citewatch.schemas.progress import log
from citewatch.schemas.replies import Purpose
from citewatch.schemas.settings import Settings
from citewatch.schemas.tables import ALL_JUDGEMENTS, FETCHES, RECHECK_ROUNDS
from citewatch.tasks.checks.version import judge_version
from citewatch.tasks.clock import Clock, wall_clock
from citewatch.tasks.collect import Collected, collect
from citewatch.tasks.fetch.conditional import StoredVersion
from citewatch.tasks.fetch.origins import UrlPlan
from citewatch.tasks.followups.articles import compare_articles
from citewatch.tasks.followups.stale_passages import recheck_passages
from citewatch.tasks.jobs import citations_in
from citewatch.tasks.recorder import fetch_row
from citewatch.warehouse.damage import require_erasures
from citewatch.warehouse.locks import BusyError, only_run
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row, Views

_RESUME_WITHIN = timedelta(hours=12)  # what an interrupted round fetched earlier than this is fetched anew


def recheck_due(
    store: Store,
    settings: Settings,
    day: date,
    *,
    budget: int | None,
    everything: bool = False,
    clock: Clock = wall_clock,
) -> Rechecked:
    """Fetches again what is due on `day`, or `everything`.

    `budget` is the most URLs for all of that day's rounds together, unless `recheck.budget_urls` sets another.
    None is no limit.
    """
    require_erasures(store, "re-checks")
    if budget is not None and settings.recheck.budget_urls is not None:
        budget = settings.recheck.budget_urls
    with ExitStack() as stack:
        try:
            stack.enter_context(only_run(store.folder, "recheck"))
        except BusyError:
            log.warning("Another process is re-checking this store, so this one does not.")
            return Rechecked(busy=True)
        return _one_round(store, settings, day, budget, everything, clock)


def _one_round(
    store: Store, settings: Settings, day: date, budget: int | None, everything: bool, clock: Clock
) -> Rechecked:
    with store.views() as views:
        due = views.rows(
            "steps/recheck/due_samples", day=day, ages=list(settings.recheck.ages_days), everything=everything
        )
        earlier = views.row("steps/recheck/earlier_rounds", day=day)
    if budget is not None:
        budget = max(0, budget - earlier["urls_on_day"])
    if not due or budget == 0:
        return Rechecked(more_is_due=bool(due))

    # A round is recorded at its end. Re-checks that are newer than the last record come from an interrupted round.
    resume_after = max(filter(None, (earlier["finished_at"], clock() - _RESUME_WITHIN)))
    urls = citations = not_modified = 0
    unfetched: list[str] = []
    with _drawing(store, due, budget, settings, everything) as (views, drawn):
        partitions = math.ceil(drawn["urls"] / settings.workers.batch_urls)
        for partition in range(partitions):
            views.execute(
                "steps/recheck/find_latest", partition=partition, partitions=partitions, resume_after=resume_after
            )
            collected = _fetch_again(store, settings, views, clock)
            urls += collected.pages
            citations += collected.citations
            not_modified += len(collected.not_modified)
            unfetched += collected.unfetched
        rounds = views.batches("steps/recheck/round", day=day, now=clock(), unfetched=unfetched, due=due)
        store.commit("recheck", [store.write(RECHECK_ROUNDS, rounds)])
    if urls > not_modified:
        samples = min(drawn["samples"]), max(drawn["samples"])
        with store.views(samples) as views:
            compare_articles(store, settings, views)
        recheck_passages(store, samples)
    return Rechecked(urls, citations, not_modified, len(unfetched), drawn["more_is_due"] or bool(unfetched))


def _fetch_again(store: Store, settings: Settings, views: Views, clock: Clock) -> Collected:
    """Collects the pages of the citations in the temporary table `latest`."""
    citations, stored = {}, {}
    removed_bodies = {row["body_sha256"] for row in views.stream("steps/recheck/removed_bodies")}
    for row in views.stream("steps/recheck/pages", judge_version=judge_version(settings.read)):
        citations[row["url"]] = citations_in(row)
        if row["body_sha256"] and row["body_sha256"] not in removed_bodies:
            stored[row["url"]] = StoredVersion.from_row(row)
    collected = collect(store, settings, UrlPlan("Pages re-checked", Purpose.RECHECK, citations, stored, clock=clock))

    # A page that was not modified is recorded with its stored body, and keeps its judgements.
    versions = [(job, stored[job.reply.url]) for job in collected.not_modified]
    rows = [fetch_row(job, version.body_sha256, version.size_bytes) for job, version in versions]
    fetches = pa.RecordBatch.from_pylist(rows, FETCHES.schema)
    views.attach("not_modified", pa.Table.from_batches([fetches]))
    judgements = store.write(ALL_JUDGEMENTS, views.batches("steps/recheck/carried_judgements", now=wall_clock()))
    store.commit("recheck", [store.write(FETCHES, [fetches]), judgements])
    return collected


@contextmanager
def _drawing(
    store: Store, due: list[Row], budget: int | None, settings: Settings, everything: bool
) -> Iterator[tuple[Views, Row]]:
    """Views with the temporary table `draw`, and what was drawn.

    A backlog may span the whole store, so only as many samples are read as it takes to fill the budget.
    """
    rules = {"seed": settings.recheck.seed, "everything": everything, "has_folders": bool(settings.fetch.documents)}
    depth = len(due) if budget is None else 1
    while True:
        chosen = [sample for sample in due if sample["place"] <= depth]
        with store.views((chosen[0]["sample"], chosen[-1]["sample"])) as views:
            views.execute("steps/recheck/draw", due=chosen, budget=budget, **rules)
            drawn = views.row("steps/recheck/drawn")
            if drawn["urls"] == budget or chosen == due:
                yield views, drawn | {"more_is_due": drawn["more_is_due"] or chosen != due}
                return
        depth *= 4
