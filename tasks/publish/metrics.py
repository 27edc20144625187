"""Writes the run's figures in Prometheus's text format, for node_exporter's text-file collector."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.parser import text_string_to_metric_families

from citewatch.schemas.alerts import Standing
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.progress import log
from citewatch.schemas.results import RunResult
from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import KindStanding, NightSummary, Rate, SourceStanding, UnsupportedRate
from citewatch.tasks.analysis.alert_ledger import Ledger
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.store import Store

DEFAULT_NAME = "metrics/citewatch.prom"


@dataclass(frozen=True)
class _Families:
    families: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def write_metrics(store: Store, settings: Settings, result: RunResult | None, *, undelivered: int = 0) -> None:
    """Updates the gauges that this run measured. `result` is None after a failed run. A failed write only warns."""
    try:
        folder, name = _place(store, settings)
        families = {family.name: family for family in _earlier(folder, name)}
        families |= {family.name: family for family in _measure(store, result, undelivered)}
        folder.replace(name, generate_latest(_Families([families[key] for key in sorted(families)])))
    except CitewatchError as error:
        log.warning("The metrics were not written. %s", error)


def _place(store: Store, settings: Settings) -> tuple[Folder, str]:
    if settings.alerts.metrics_file is None:
        return store.folder, DEFAULT_NAME
    parent, slash, name = settings.alerts.metrics_file.rpartition("/")
    return Folder(parent + slash or "."), name or "citewatch.prom"


def _earlier(folder: Folder, name: str) -> Iterator[Metric]:
    yield _last_success(0)
    try:
        families = list(text_string_to_metric_families(folder.read(name).decode()))
    except (OSError, ValueError):
        return
    yield from (family for family in families if family.name.startswith("citewatch_"))


def _measure(store: Store, result: RunResult | None, undelivered: int) -> Iterator[Metric]:
    now = int(time.time())
    status = result.exit_status if result else CitewatchError.exit_status
    yield _gauge("last_run_timestamp_seconds", "When the last run ended.", now)
    yield _gauge("last_run_exit_status", "0 fine, 1 over a limit, 3 stopped by the gate, 4 unfinished.", status)
    if status <= 1:
        yield _last_success(now)
    if result is None:
        return
    failed = [each.hard for each in result.gate if not each.passed]
    by_level = {"hard": failed.count(True), "soft": failed.count(False)}
    with store.views() as views:
        open_alerts = len(Ledger.read(views).open_keys())
    yield _gauges("gate_failures", "Expectations of the quality gate that failed.", "level", by_level)
    yield _gauge("sources_down", "Sources that could not be read.", len(result.sources_down))
    yield _gauge("unfetched_urls", "Pages left unfetched through our own outage.", result.unfetched_urls)
    yield _gauge("open_alerts", "Alerts that are raised and have not ended.", open_alerts)
    yield _gauge("undelivered_alerts", "Deliveries that wait for another try.", undelivered)
    if result.night:
        yield from _figures(result.night, result.threshold)
        yield from _dead_links(result.night, result.max_dead_links)
        yield from _sources(result.night)
        yield from _claims(result.night)


def _figures(night: NightSummary, threshold: float) -> Iterator[Metric]:
    rate = night.not_on_page_rate
    day = _start_of(night.day)
    bounds = {"low": rate.low, "high": rate.high}
    rows = {"citation": night.citations, "duplicate": night.duplicates, "rejected": night.rejected}
    rows["ignored"] = night.ignored
    yield _gauge("sample_day_timestamp_seconds", "The start of the newest published night's day.", day)
    yield _gauges("log_rows", "The night's log rows.", "fate", rows)
    yield _gauges("citations", "The night's citations.", "verdict", night.verdicts)
    yield _gauge("not_on_page_ratio", "The headline rate; absent when no page was readable.", rate.share)
    yield _gauges("not_on_page_interval_ratio", "The ends of its 95% interval.", "end", bounds)
    yield _gauge("unreadable_ratio", "The share that could not be read.", night.headline.unreadable.share)
    yield _gauge("threshold_ratio", "The threshold.", threshold)
    yield _gauge("over_threshold", "1 when the rate is over it by the alert rule.", night.standing == Standing.OVER)
    is_inconclusive = night.standing == Standing.INCONCLUSIVE
    yield _gauge("inconclusive", "1 when too few quotes could be judged to tell.", is_inconclusive)


def _dead_links(night: NightSummary, limit: float) -> Iterator[Metric]:
    rate, links = night.dead_link_rate, night.links
    health = {"dead": rate.count, "alive": rate.of - rate.count, "neither": sum(links.neither.values())}
    bounds = {"low": rate.low, "high": rate.high}
    yield _gauges("links", "The night's distinct URLs.", "health", health)
    yield _gauges("dead_links", "The dead ones.", "outcome", links.dead)
    yield _gauge("dead_link_ratio", "The dead among the dead and the alive; absent when there is neither.", rate.share)
    yield _gauges("dead_link_interval_ratio", "The ends of its 95% interval.", "end", bounds)
    yield _gauge("max_dead_links_ratio", "The limit on dead links.", limit)
    yield _gauge(
        "over_max_dead_links", "1 when they are over it by the alert rule.", _is_over(night.dead_link_standing)
    )


def _sources(night: NightSummary) -> Iterator[Metric]:
    figures: dict[str, Callable[[SourceStanding], float | None]] = {
        "not_on_page_ratio": lambda source: source.not_on_page_rate.share,
        "over_threshold": lambda source: source.standing == Standing.OVER,
        "dead_link_ratio": lambda source: source.dead_link_rate.share,
        "over_max_dead_links": lambda source: _is_over(source.dead_link_standing),
    }
    for name, figure in figures.items():
        values = {source: figure(stands) for source, stands in night.sources.items()}
        yield _gauges(f"source_{name}", f"As citewatch_{name}, for each configured source.", "source", values)


def _claims(night: NightSummary) -> Iterator[Metric]:
    """Without claims these gauges are empty, so that an earlier night's do not stay."""
    claims = night.claims
    doubt = claims.needs_review_share if claims else Rate()
    rate = (claims and claims.last_reviewed) or UnsupportedRate()
    counts = {"likely_supported": doubt.of - doubt.count, "needs_review": doubt.count}
    counts = counts | {"not_judged": claims.claims - doubt.of} if claims else {}
    days = {"first": rate.first_day, "last": rate.last_day}
    starts = {end: _start_of(day) for end, day in days.items() if day}
    yield _gauges("claims", "The night's claims.", "support", counts)
    yield _gauge(
        "needs_review_ratio", "The share that the judge doubts. It is no rate of unsupported ones.", doubt.share
    )
    yield _gauge(
        "unsupported_ratio", "From people's reviews of the newest period with enough; else absent.", rate.share
    )
    yield _gauges(
        "unsupported_interval_ratio", "The ends of its 95% interval.", "end", {"low": rate.low, "high": rate.high}
    )
    yield _gauges("unsupported_day_timestamp_seconds", "The start of that period's days.", "day", starts)


def _start_of(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


def _is_over(stands: KindStanding | None) -> bool:
    return stands is not None and stands.standing == Standing.OVER


def _last_success(timestamp_s: int) -> Metric:
    return _gauge("last_success_timestamp_seconds", "When a run last ended with status 0 or 1; else 0.", timestamp_s)


def _gauge(name: str, meaning: str, value: float | None) -> Metric:
    return GaugeMetricFamily(f"citewatch_{name}", meaning, value=value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float | None]) -> Metric:
    family = GaugeMetricFamily(f"citewatch_{name}", meaning, labels=[label])
    for label_value, value in values.items():
        if value is not None:
            family.add_metric([mask_secrets(label_value)], value)
    return family
