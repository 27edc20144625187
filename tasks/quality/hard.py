"""The hard expectations: what must be true of a sample before its figures are published."""

from collections.abc import Callable
from dataclasses import dataclass

from citewatch.schemas.identities import sample_sha256
from citewatch.schemas.verdicts import VERDICT_OF, Verdict
from citewatch.schemas.wording import counted
from citewatch.tasks.quality.archive import lost_bodies
from citewatch.tasks.quality.engine import Expectation
from citewatch.warehouse.store import Store
from citewatch.warehouse.views import Row

_CLASSES = frozenset(f"{verdict}/{outcome}" for outcome, verdict in VERDICT_OF.items())
_IN_THE_RATE = (Verdict.ON_PAGE, Verdict.NOT_ON_PAGE)


@dataclass(frozen=True)
class _Facts:
    frozen: Row
    sha256_now: str
    classes: list[Row]
    faults: Row
    rated: int  # the denominators of the rates, as the summary works them out
    without_page: int
    damaged_files: list[str]


def hard_expectations(store: Store, sample: int) -> list[Expectation]:
    with store.views(sample) as views:
        pages = {
            row["page_sha256"]: row["citations"] for row in views.stream("steps/quality/pages") if not row["is_removed"]
        }
        lost, damaged = lost_bodies(store, [page for page in pages if page])
        facts = _Facts(
            frozen=views.row("reports/summary/sample"),
            sha256_now=sample_sha256(row["citation_id"] for row in views.stream("steps/quality/citation_ids")),
            classes=views.rows("steps/quality/classes"),
            faults=views.row("steps/quality/faults"),
            rated=sum(row["not_on_page"]["of"] for row in views.rows("reports/summary/rates")),
            without_page=pages.get(None, 0) + sum(pages[page] for page in lost),
            damaged_files=damaged if lost else [],
        )
    return [expect(facts) for expect in _EXPECTATIONS]


def _classes_add_up(facts: _Facts) -> Expectation:
    frozen, seen = facts.frozen["citations"], sum(row["citations"] for row in facts.classes)
    return Expectation(
        "classes_add_up",
        True,
        facts.classes,
        [("ExpectColumnSumToBeBetween", {"column": "citations", "min_value": frozen, "max_value": frozen})],
        f"The classes must add up to the {counted(frozen, 'frozen citation')}; they add up to {seen:,}.",
    )


def _sample_hash(facts: _Facts) -> Expectation:
    frozen, altered = facts.frozen["sample_sha256"], facts.faults["altered_citations"]
    return Expectation(
        "sample_hash",
        True,
        [{"sha256": facts.sha256_now, "altered": altered}],
        [("ExpectColumnValuesToBeInSet", {"column": "sha256", "value_set": [frozen]}), _none("altered")],
        f"The sample's hash must still be {frozen[:12]}; it is {facts.sha256_now[:12]}, "
        f"with {counted(altered, 'citation')} changed since the freeze.",
    )


def _one_judgement_each(facts: _Facts) -> Expectation:
    return Expectation(
        "one_judgement_each",
        True,
        [facts.faults],
        [_none("unjudged"), _none("judged_twice")],
        f"Each citation must have one judgement; {facts.faults['unjudged']:,} have none, "
        f"and {facts.faults['judged_twice']:,} have several.",
    )


def _valid_classes(facts: _Facts) -> Expectation:
    invalid = sum(row["citations"] for row in facts.classes if row["class"] not in _CLASSES)
    return Expectation(
        "valid_classes",
        True,
        facts.classes,
        [("ExpectColumnValuesToBeInSet", {"column": "class", "value_set": sorted(_CLASSES)})],
        f"Each citation must have a known verdict and one of its outcomes; {invalid:,} do not.",
    )


def _pages_archived(facts: _Facts) -> Expectation:
    damage = f" Missing or damaged: {', '.join(facts.damaged_files[:3])}." if facts.damaged_files else ""
    return Expectation(
        "pages_archived",
        True,
        [{"without_page": facts.without_page}],
        [_none("without_page")],
        f"Each judged citation must have its page in the archive; {facts.without_page:,} do not.{damage}",
    )


def _only_readable_in_rate(facts: _Facts) -> Expectation:
    readable = sum(row["citations"] for row in facts.classes if row["is_readable"] and row["verdict"] in _IN_THE_RATE)
    return Expectation(
        "only_readable_in_rate",
        True,
        [{"rated": facts.rated, "readable": readable}],
        [("ExpectColumnPairValuesToBeEqual", {"column_A": "rated", "column_B": "readable"})],
        f"No unreadable page may be in the rate; it covers {counted(facts.rated, 'citation')}, "
        f"and {readable:,} were judged on a readable page.",
    )


def _none(column: str) -> tuple[str, dict[str, object]]:
    return "ExpectColumnMaxToBeBetween", {"column": column, "max_value": 0}


_EXPECTATIONS: tuple[Callable[[_Facts], Expectation], ...] = (
    _classes_add_up,
    _sample_hash,
    _one_judgement_each,
    _valid_classes,
    _pages_archived,
    _only_readable_in_rate,
)
