"""`freeze` and `check`: the nightly run's own steps, on a scratch store and without Prefect."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from citewatch.api.arguments import Config, Day, Logs, StrPath, day_of, log_names
from citewatch.api.supports import prepare_claims
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.judgements import Judgement
from citewatch.schemas.log_rows import LogItem
from citewatch.schemas.results import CheckResult
from citewatch.schemas.settings import Settings
from citewatch.schemas.settings.logs import LogSettings
from citewatch.schemas.supports import ClaimSupport
from citewatch.tasks.analysis.baseline import compare_with_baseline
from citewatch.tasks.analysis.check_limits import link_standing, quote_standings
from citewatch.tasks.analysis.headline import overall_standing
from citewatch.tasks.analysis.summary import summarise
from citewatch.tasks.configuration import load_settings
from citewatch.tasks.ingest.baselines import read_baseline
from citewatch.tasks.ingest.freeze import Frozen
from citewatch.tasks.ingest.freeze import freeze as freeze_into
from citewatch.tasks.ingest.logs import read_logs
from citewatch.tasks.ingest.records import rows_of
from citewatch.tasks.publish.json_lines import check_writable, write_json_lines
from citewatch.warehouse.store import Store

_ONLY_SAMPLE = 1


def freeze(logs: Logs, out: StrPath, *, day: Day = None, config: Config = None, **settings: Any) -> Frozen:
    """Writes the logs' distinct citations to `out` as JSON Lines, and gives their hash. Nothing is fetched."""
    chosen = load_settings(config, **settings)
    check_writable(out)
    with _scratch_sample(read_logs(log_names(logs), chosen.logs), day) as (store, frozen), store.views() as views:
        write_json_lines(out, views.stream("steps/freeze/frozen_rows"))
    return frozen


def check(
    logs: Logs = (),
    *,
    url: str | None = None,
    quote: str | None = None,
    out: StrPath | None = None,
    baseline: StrPath | None = None,
    claims_out: StrPath | None = None,
    day: Day = None,
    config: Config = None,
    **settings: Any,
) -> CheckResult:
    """Fetches and judges the citations of the logs, or one `url` and `quote`, now. Nothing is stored.

    Pages whose failure may pass get a second try, which waits up to `max_wait_s` for their sites; 0 skips it.
    `baseline` is the `out` of an earlier check. With one, only the limits that are given as arguments apply.
    """
    chosen = load_settings(config, **settings)
    check_writable(out)
    prepare_claims(chosen, claims_out)
    earlier = (
        read_baseline(baseline) if baseline is not None else None
    )  # before `out`, which may be the same file, is written
    given = {name for name, value in settings.items() if value is not None}
    threshold = chosen.threshold if "threshold" in (given if earlier else chosen.model_fields_set) else None
    max_dead_links = chosen.max_dead_links if "max_dead_links" in given or not (earlier or url) else None
    items = _items(log_names(logs), url, quote, chosen)
    with _scratch_sample(items, day) as (store, _):
        _fetch_and_judge(store, chosen)
        claims, support_failed = _judge_claims(store, chosen, day, claims_out) if chosen.logs.claims else ({}, None)
        summary = summarise(store, _ONLY_SAMPLE, chosen.drift.age_edges_days)
        with store.views() as views:
            rows = views.rows("steps/samples/judgements")
            dead = views.rows("reports/summary/dead_urls") if summary.dead_link_rate.count else []
            compared = compare_with_baseline(views, earlier, rows) if earlier else None
        if out:
            write_json_lines(out, rows)
        standings = {} if threshold is None else quote_standings(summary, threshold)
        result = CheckResult(
            **vars(summary),
            judgements=[Judgement.of_row(row) for row in rows],
            threshold=threshold,
            standing=None if threshold is None else overall_standing(standings),
            standings=standings,
            max_dead_links=max_dead_links,
            dead_link_standing=None if max_dead_links is None else link_standing(summary, max_dead_links),
            dead_links={row["url"]: row["outcome"] for row in dead},
            baseline=compared,
        )
        if claims:
            judgements = [replace(each, claims=tuple(claims.get(each.citation_id, ()))) for each in result.judgements]
            result = replace(result, judgements=judgements, support_failed=support_failed)
        return result


def _fetch_and_judge(store: Store, settings: Settings) -> None:
    from citewatch.tasks.fetch.politeness import BRIEF_WAIT_S
    from citewatch.tasks.fetch.site_time import limiting_sites
    from citewatch.tasks.followups.first_fetch import fetch_and_judge
    from citewatch.tasks.followups.second_tries import try_again

    # No later run finishes a check, so only the waits that a site asks for are limited.
    with limiting_sites(math.inf, crawl_limit_s=max(settings.fetch.max_wait_s, BRIEF_WAIT_S)):
        fetch_and_judge(store, settings, _ONLY_SAMPLE, archive=False)
        if settings.fetch.max_wait_s:
            try_again(store, settings, {_ONLY_SAMPLE}, archive=False)


def _judge_claims(
    store: Store, settings: Settings, day: Day, out: StrPath | None
) -> tuple[dict[str, list[ClaimSupport]], str | None]:
    """Each citation's claims, and why the judge failed, if it did."""
    from citewatch.tasks.followups.support import judge_claims, stored_claims

    failure = judge_claims(store, settings, day_of(day)).failure
    rows = list(stored_claims(store, _ONLY_SAMPLE))
    if out:
        write_json_lines(out, rows)
    claims: dict[str, list[ClaimSupport]] = {}
    for row in rows:
        claims.setdefault(row["citation_id"], []).append(ClaimSupport.of_row(row))
    return claims, failure


def _items(logs: list[str], url: str | None, quote: str | None, settings: Settings) -> Iterable[LogItem]:
    if bool(logs) == (url is not None) or (logs and quote is not None):
        raise BadInputError("Give either a LOG, or --url with --quote.")
    if logs:
        return read_logs(logs, settings.logs)
    return rows_of({"url": url, "quote": quote}, LogSettings())


@contextmanager
def _scratch_sample(items: Iterable[LogItem], day: Day) -> Iterator[tuple[Store, Frozen]]:
    with tempfile.TemporaryDirectory(prefix="citewatch-") as folder:
        store = Store(folder)
        frozen = freeze_into(store, items, day_of(day))
        if frozen.sample is None:
            raise BadInputError("There is no citation to check.")
        yield store, frozen
