"""Every setting, as `citewatch.toml` lays them out."""

from pydantic import Field, SecretStr, field_validator

from citewatch.schemas.settings.alerts import AlertSettings
from citewatch.schemas.settings.archive import ArchiveSettings
from citewatch.schemas.settings.backfill import BackfillSettings
from citewatch.schemas.settings.base import Section
from citewatch.schemas.settings.dashboard import DashboardSettings
from citewatch.schemas.settings.drift import DriftSettings
from citewatch.schemas.settings.fetch import FetchSettings
from citewatch.schemas.settings.logs import LogSettings
from citewatch.schemas.settings.quality import QualitySettings
from citewatch.schemas.settings.read import ReadSettings
from citewatch.schemas.settings.recheck import RecheckSettings
from citewatch.schemas.settings.sources import SourceSettings
from citewatch.schemas.settings.twins import TwinSettings
from citewatch.schemas.settings.workers import WorkerSettings


class Settings(Section):
    store: str = Field(default="citewatch-store", min_length=1)
    """The store: a folder, or a URL such as `s3://bucket/citewatch`."""
    threshold: float = Field(default=0.10, ge=0, le=1)
    """The not-on-page rate over which to alert, as a fraction: 0.10 is 10%."""
    notify: tuple[SecretStr, ...] = ()
    """Apprise URLs to send alerts to."""
    secret_blocks: dict[str, str] = Field(default_factory=dict)
    """Environment variables that a flow fills from Prefect Secret blocks, as in `{LOG_TOKEN = "log-token"}`."""

    sources: tuple[SourceSettings, ...] = ()
    logs: LogSettings = Field(default_factory=LogSettings)
    fetch: FetchSettings = Field(default_factory=FetchSettings)
    read: ReadSettings = Field(default_factory=ReadSettings)
    archive: ArchiveSettings = Field(default_factory=ArchiveSettings)
    twins: TwinSettings = Field(default_factory=TwinSettings)
    quality: QualitySettings = Field(default_factory=QualitySettings)
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    dashboard: DashboardSettings = Field(default_factory=DashboardSettings)
    recheck: RecheckSettings = Field(default_factory=RecheckSettings)
    drift: DriftSettings = Field(default_factory=DriftSettings)
    backfill: BackfillSettings = Field(default_factory=BackfillSettings)
    workers: WorkerSettings = Field(default_factory=WorkerSettings)

    @field_validator("notify", mode="before")
    @classmethod
    def _split_at_spaces(cls, urls: object) -> object:
        return urls.split() if isinstance(urls, str) else urls

    @field_validator("sources")
    @classmethod
    def _named_apart(cls, sources: tuple[SourceSettings, ...]) -> tuple[SourceSettings, ...]:
        if len({source.name for source in sources}) < len(sources):
            raise ValueError("two sources have the same name, and would share a cursor")
        return sources
