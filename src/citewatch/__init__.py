"""citewatch tells you how often a cited quote is really on the cited page.

Every function takes `config` (a settings file, or a `Settings`) and any setting by name, such as `store="…"`,
`allow_private=True` or `fetch={"timeout_s": 5}`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from citewatch.api.check import check as check
    from citewatch.api.check import freeze as freeze
    from citewatch.api.checker import Checker as Checker
    from citewatch.api.demo import run_demo as run_demo
    from citewatch.api.maintenance import prune as prune
    from citewatch.api.maintenance import verify as verify
    from citewatch.api.mute import mute as mute
    from citewatch.api.rejudge import compare as compare
    from citewatch.api.rejudge import rejudge as rejudge
    from citewatch.api.report import export as export
    from citewatch.api.report import report as report
    from citewatch.api.review import record_claim_reviews as record_claim_reviews
    from citewatch.api.review import record_reviews as record_reviews
    from citewatch.api.review import review as review
    from citewatch.api.review import review_claims as review_claims
    from citewatch.api.run import backfill as backfill
    from citewatch.api.run import recheck as recheck
    from citewatch.api.run import run as run
    from citewatch.api.run import schedule as schedule
    from citewatch.api.setup import doctor as doctor
    from citewatch.api.setup import init as init
    from citewatch.api.sql import connect as connect
    from citewatch.api.sql import sql as sql
    from citewatch.api.summary import summary as summary
    from citewatch.schemas.alerts import Standing as Standing
    from citewatch.schemas.errors import BadInputError as BadInputError
    from citewatch.schemas.errors import CitewatchError as CitewatchError
    from citewatch.schemas.judgements import Display as Display
    from citewatch.schemas.judgements import InlineJudgement as InlineJudgement
    from citewatch.schemas.judgements import Judgement as Judgement
    from citewatch.schemas.judgements import Review as Review
    from citewatch.schemas.results import CheckResult as CheckResult
    from citewatch.schemas.results import RunResult as RunResult
    from citewatch.schemas.settings import Settings as Settings
    from citewatch.schemas.summaries import Rate as Rate
    from citewatch.schemas.summaries import Summary as Summary
    from citewatch.schemas.verdicts import Kind as Kind
    from citewatch.schemas.verdicts import LinkHealth as LinkHealth
    from citewatch.schemas.verdicts import Outcome as Outcome
    from citewatch.schemas.verdicts import Verdict as Verdict
    from citewatch.tasks.configuration import load_settings as load_settings

# Each name is imported when first used, so that `import citewatch` and `--help` cost nothing.
_NAMES_BY_MODULE = {
    "api.check": ("check", "freeze"),
    "api.run": ("run", "recheck", "backfill", "schedule"),
    "api.summary": ("summary",),
    "api.mute": ("mute",),
    "api.sql": ("connect", "sql"),
    "api.report": ("report", "export"),
    "api.review": ("review", "record_reviews", "review_claims", "record_claim_reviews"),
    "api.rejudge": ("rejudge", "compare"),
    "api.maintenance": ("verify", "prune"),
    "api.setup": ("init", "doctor"),
    "api.demo": ("run_demo",),
    "api.checker": ("Checker",),
    "schemas.alerts": ("Standing",),
    "schemas.errors": ("BadInputError", "CitewatchError"),
    "schemas.judgements": ("Display", "InlineJudgement", "Judgement", "Review"),
    "schemas.results": ("CheckResult", "RunResult"),
    "schemas.settings": ("Settings",),
    "schemas.summaries": ("Rate", "Summary"),
    "schemas.verdicts": ("Kind", "LinkHealth", "Outcome", "Verdict"),
    "tasks.configuration": ("load_settings",),
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = found = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        return found

    def __dir__() -> list[str]:
        return __all__
