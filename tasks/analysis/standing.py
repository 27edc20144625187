"""How a sample's headline rate stands against the threshold."""

from citewatch.schemas.alerts import Standing
from citewatch.schemas.settings import Settings
from citewatch.schemas.verdicts import Verdict
from citewatch.tasks.alerts import rules
from citewatch.tasks.alerts.evidence import Subject, night_of, weigh
from citewatch.tasks.alerts.ledger import Ledger
from citewatch.warehouse.store import Store

_HEADLINE = Subject(Verdict.NOT_ON_PAGE, "all", "")


def standing_of(store: Store, settings: Settings, sample: int) -> Standing:
    """Earlier nights are read only when this one leaves the question open."""
    alone = _standing(store, settings, [], sample, Ledger())
    if alone != Standing.OVER_UNPROVEN:
        return alone
    with store.views((0, sample)) as views:
        live = [row["sample"] for row in views.rows("steps/samples/live")]
        ledger = Ledger.read(views)
    return _standing(store, settings, live[-settings.alerts.pool_nights :], sample, ledger)


def _standing(store: Store, settings: Settings, earlier: list[int], sample: int, ledger: Ledger) -> Standing:
    with night_of(store, settings.alerts, earlier, sample) as night:
        weighed = weigh(night, settings.alerts, rules.histories(ledger, night))
    return next((rules.standing(each, settings) for each in weighed if each.subject == _HEADLINE), Standing.NO_DATA)
