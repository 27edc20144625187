"""Settings of the alerts and the metrics."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from citewatch.schemas.settings.base import Section


class AlertSettings(Section):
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
    """The least rise of the not-on-page rate that is a jump: 0.02 is 2 points."""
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
    """The link in each alert: the address at which your team opens the dashboard. The default is its path."""
    timeout_s: PositiveFloat = 30
    """How long one delivery may take."""
    retry_days: PositiveInt = 30
    """How long a failed delivery is tried again. An alert that is still open is tried for as long as it is."""
    metrics_file: str | None = Field(default=None, min_length=1)
    """Where each run writes its Prometheus metrics. The default is `metrics/citewatch.prom` in the store."""
