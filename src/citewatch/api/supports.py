"""What `check` and `run` share of the support check."""

from citewatch.api.arguments import StrPath
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.settings import Settings
from citewatch.tasks.publish.json_lines import check_writable


def prepare_claims(settings: Settings, claims_out: StrPath | None) -> None:
    """Refuses, before any page is fetched, what would fail after it."""
    if not any(logs.claims for logs in (settings.logs, *settings.sources)):
        if claims_out:
            raise BadInputError("--claims-out needs --claims, which stores the sentences of answers.")
        return
    from citewatch.tasks.checks.support.judges import check_judge

    check_writable(claims_out, "--claims-out")
    check_judge(settings)
