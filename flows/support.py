"""The stage of a night that judges claims."""

from citewatch.flows.runs import Run, stage
from citewatch.schemas.tables import CITATION_CLAIMS


def check_claims(run: Run) -> str | None:
    """Returns why the judge failed, if it did. The quotes' figures are published all the same."""
    return _judge(run) if run.store.snapshot().files_of(CITATION_CLAIMS.name) else None


@stage("Judge whether the pages support the claims", tag="collect", retry=True)
def _judge(run: Run) -> str | None:
    from citewatch.tasks.followups.support import judge_claims

    return judge_claims(run.store, run.settings, run.day).failure
