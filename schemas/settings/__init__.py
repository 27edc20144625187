"""Every setting, as `citewatch.toml` lays them out. The longest tables have files of their own."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from citewatch.schemas.settings.base import Section
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.settings.logs import LogSettings, SourceSettings, Targets
from citewatch.schemas.settings.support import SupportSettings

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


class ReadSettings(Section):
    """Settings of the page reader."""

    min_page_chars: NonNegativeInt = 900
    """A page with less text is unreadable; half is enough if it is plainly whole. A CJK character counts as 2.5."""
    deadline_s: PositiveFloat = 30
    """A document that takes longer to read and judge is unreadable."""
    processes: PositiveInt | None = None
    """How many processes read pages. The default is one a core."""


class BrowserSettings(Section):
    """Settings of the [second look in a browser](second-looks.md)."""

    enabled: bool = True
    """Render pages that need scripts or lack a quote, if the `browser` extra and Chromium are installed."""
    program: str | None = Field(default=None, min_length=1)
    """Chromium's path. The default is the first of `chromium`, `chromium-browser` and `google-chrome` on PATH."""
    budget_pages: NonNegativeInt = 300
    """The most pages that one run, `check` or `recheck` renders."""
    seed: int = 0
    """Decides which pages are drawn when more want the browser than the budget allows."""
    deadline_s: PositiveFloat = 20
    """How long one page may take to load."""
    max_requests: NonNegativeInt = 80
    """The most scripts, style sheets and data that one page may load."""
    pages_at_once: PositiveInt = 4
    """How many pages are open at a time."""


class ArchiveSettings(Section):
    """Settings of the page archive."""

    commit_every_s: PositiveFloat = 30
    """The longest time between commits while pages are fetched. A killed run fetches that much again."""
    keep_days: NonNegativeInt | None = None
    """`prune` removes a body this many days after its last fetch. Without this setting it removes none."""
    grace_s: NonNegativeFloat = 3600
    """On an object store, how long a file that no longer counts is kept for readers that began before."""


class TwinSettings(Section):
    """Settings of the search for a missed quote on other pages."""

    search_sample: bool = True
    """Look for a missed quote in the other pages of its sample. This needs no network."""
    follow_links: bool = True
    """Look for it in its page's canonical, AMP and next-page links too."""
    other_sites: bool = False
    """Follow those links, and their redirects, to other sites too. Their owners never appeared in your log."""


class QualitySettings(Section):
    """The bounds of the soft expectations, which warn. The hard ones are identities, and have no bounds."""

    recent_nights: PositiveInt = 14
    """How many earlier samples a sample is compared with."""
    min_volume_ratio: float = Field(default=0.5, ge=0, le=1)
    """Warn when a sample has fewer citations than this multiple of the recent median."""
    max_volume_ratio: float = Field(default=2.0, ge=1)
    """Warn when a sample has more citations than this multiple of the recent median."""
    max_share_shift: float = Field(default=0.15, ge=0, le=1)
    """Warn when a verdict's share is further than this from its recent median: 0.15 is 15 points."""
    max_reject_rise: float = Field(default=0.05, ge=0, le=1)
    """Warn when the share of rejected log rows is more than this above its recent median, or above 0 at first."""
    max_site_share: float = Field(default=0.5, ge=0, le=1)
    """Warn when one site has more than this share of a sample, and `max_share_shift` more than is usual."""
    min_citations: PositiveInt = 30
    """The shares of verdicts and sites are not checked in a sample smaller than this."""


class AlertSettings(Section):
    """Settings of the alerts and the metrics."""

    rule: Literal["evidence", "plain"] = "evidence"
    """`evidence` alerts when the rate's lower bound is over the threshold; `plain`, when the rate itself is."""
    confidence: float = Field(default=0.99, gt=0.5, lt=1)
    """How sure a rule must be before it alerts."""
    pool_nights: PositiveInt = 7
    """How many nights are pooled when last night alone proves too little."""
    recovery_nights: PositiveInt = 2
    """How many good nights in a row end an alert."""
    baseline_nights: PositiveInt = 14
    """How many earlier nights a jump is measured against."""
    min_jump: float = Field(default=0.02, ge=0, le=1)
    """The least rise of the not-on-page rate, or of the share of dead links, that is a jump: 0.02 is 2 points."""
    min_unreadable_jump: float = Field(default=0.10, ge=0, le=1)
    """The least rise of the unreadable share that is a jump."""
    min_site_jump: float = Field(default=0.20, ge=0, le=1)
    """How far a site's lower bound must stand above its own past, and above the other sites, for an alert."""
    min_site_failures: PositiveInt = 8
    """How many of a site's citations must fail in one night for it to get an alert of its own."""
    labels: tuple[str, ...] | None = None
    """The labels whose values get alerts of their own, such as `["model"]`. The default is every label."""
    min_label_citations: PositiveInt = 10
    """How many judged citations a label's value needs for an alert of its own."""
    quiet_days: PositiveInt = 1
    """After how many days without a new citation to alert. Use 3 for a product that rests at weekends."""
    dashboard_url: str | None = Field(default=None, pattern=r"^https?://[^\s<>]+$")
    """The link in each alert: the address at which your team opens the dashboard. The default is its path.
    A token in it goes to the targets, and is not stored."""
    weekly_summary: Weekday | None = None
    """The day, such as `"monday"`, on which the targets get the summary of the seven days before."""
    timeout_s: PositiveFloat = 30
    """How long one delivery may take."""
    retry_days: PositiveInt = 30
    """How long a failed delivery is tried again. An alert that is still open is tried for as long as it is."""
    metrics_file: str | None = Field(default=None, min_length=1)
    """Where each run writes its Prometheus metrics. The default is `metrics/citewatch.prom` in the store."""

    @field_validator("weekly_summary", mode="before")
    @classmethod
    def _in_any_case(cls, day: object) -> object:
        return day.lower() if isinstance(day, str) else day


class DashboardSettings(Section):
    """Settings of the dashboard."""

    location: str | None = Field(default=None, min_length=1)
    """Where to publish: a folder, or a URL such as `s3://bucket/dashboard`. By default, `dashboard/` in the store."""
    public: bool = False
    """Always leave out quotes, full URLs and response ids, as `report --public` does."""
    title: str = Field(default="citewatch", min_length=1)
    """The name at the top of the page."""
    history_days: PositiveInt = 365
    """How many days the charts and periods reach back."""
    evidence_samples: PositiveInt = 7
    """How many of the newest nights have their failures listed."""
    baseline_samples: PositiveInt = 7
    """How many earlier nights a night is held against, to tell why the rate moved."""
    max_table_rows: PositiveInt = 50
    """The most rows in a breakdown, and in the list of sites that could not be read."""
    max_failures: PositiveInt = 100_000
    """The most citations listed for one night. Those that are not on their page go before the unreadable."""
    max_responses: PositiveInt = 20
    """The most responses named for one citation."""
    max_page_chars: NonNegativeInt = 100_000
    """The most archived text shown for one page. With 0, no page text is published."""


class RecheckSettings(Section):
    """Settings of the re-checks."""

    ages_days: tuple[PositiveInt, ...] = (1, 7, 30, 90)
    """How many days after its first fetch a citation is fetched again. An empty list turns re-checks off."""
    budget_urls: NonNegativeInt | None = None
    """The most URLs that the nightly run re-checks in a day. The default is the night's count of new URLs."""
    seed: int = 0
    """Decides which URLs are drawn when more are due than the budget allows."""


class DriftSettings(Section):
    """Settings of the drift analysis."""

    age_edges_days: tuple[PositiveInt, ...] = (8, 15, 31, 91)
    """The ages at which a new age bucket begins."""
    window_citations: PositiveInt = 100_000
    """The paired result covers the most recently re-checked samples, up to about this many citations."""
    removed_quotes: NonNegativeInt = 20
    """How many of the latest removed quotes `recheck` gives. The dashboard lists all."""


class BackfillSettings(Section):
    """Settings of the backfill."""

    max_gap_days: float = Field(default=30, ge=0, le=36_500)
    """A capture that is further than this from the citation's time, before or after, counts as no capture."""
    searches_per_minute: PositiveFloat | None = None
    """The most queries to an archive's index. The default is 24 for the Wayback Machine, and else no limit."""
    requests_per_minute: PositiveFloat = 480
    """The most requests of any kind to an archive."""
    connections: PositiveInt = 4
    """The most requests at once to an archive."""
    timeout_s: PositiveFloat = 90
    """The time for one request to an archive."""
    pause_s: NonNegativeFloat = 60
    """How long all requests wait after a status 429 that has no `Retry-After`."""
    failures_in_a_row: PositiveInt = 10
    """When the archive fails for this many URLs in a row, the run stops and leaves the rest to the next."""


class WorkerSettings(Section):
    """Settings of how a night's work is divided."""

    batch_urls: PositiveInt = 100_000
    """A sample with more URLs is split by site into batches of about this size, each a Prefect task."""
    dask_address: str | None = None
    """The Dask scheduler that runs the batches, such as `tcp://127.0.0.1:8786`. It needs the `dask` extra."""


class Settings(Section):
    store: str = Field(default="citewatch-store", min_length=1)
    """The store: a folder, or a URL such as `s3://bucket/citewatch`."""
    threshold: float = Field(default=0.10, ge=0, le=1)
    """The not-on-page rate over which to alert, as a fraction: 0.10 is 10%."""
    max_dead_links: float = Field(default=0.20, ge=0, le=1)
    """The share of dead links over which to alert, as a fraction."""
    notify: Targets = ()
    """Apprise URLs to send alerts to."""
    webhook: Targets = ()
    """URLs to post each alert to, as [JSON](alerts.md#webhooks)."""
    secret_blocks: dict[str, str] = Field(default_factory=dict)
    """Environment variables that a flow fills from Prefect Secret blocks, as in `{LOG_TOKEN = "log-token"}`."""

    sources: tuple[SourceSettings, ...] = ()
    """Where the nightly run pulls its logs from: one [`[[sources]]` table](sources.md) for each."""
    logs: LogSettings = Field(default_factory=LogSettings)
    fetch: FetchSettings = Field(default_factory=FetchSettings)
    read: ReadSettings = Field(default_factory=ReadSettings)
    browser: BrowserSettings = Field(default_factory=BrowserSettings)
    support: SupportSettings = Field(default_factory=SupportSettings)
    archive: ArchiveSettings = Field(default_factory=ArchiveSettings)
    twins: TwinSettings = Field(default_factory=TwinSettings)
    quality: QualitySettings = Field(default_factory=QualitySettings)
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    dashboard: DashboardSettings = Field(default_factory=DashboardSettings)
    recheck: RecheckSettings = Field(default_factory=RecheckSettings)
    drift: DriftSettings = Field(default_factory=DriftSettings)
    backfill: BackfillSettings = Field(default_factory=BackfillSettings)
    workers: WorkerSettings = Field(default_factory=WorkerSettings)

    def source_named(self, name: str | None) -> SourceSettings | None:
        return next((source for source in self.sources if source.name == name), None)

    @field_validator("sources")
    @classmethod
    def _named_apart(cls, sources: tuple[SourceSettings, ...]) -> tuple[SourceSettings, ...]:
        if len({source.name for source in sources}) < len(sources):
            raise ValueError("two sources have the same name, and would share a cursor")
        return sources
