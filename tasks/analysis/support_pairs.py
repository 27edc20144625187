"""Pairs two judges of claims on the claims that both have judged."""

from collections import Counter

from citewatch.schemas.days import Days
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.supports import PairedSupports, Support, SupportChange
from citewatch.tasks.checks.support.judges import JUDGES
from citewatch.warehouse.store import Store


def names_support_judge(name: str) -> bool:
    """A judge is named as `nli`, for its newest version, or as `nli:VERSION`."""
    return name.partition(":")[0] in JUDGES


def pair_supports(store: Store, names: tuple[str, str] | None, days: Days | None) -> PairedSupports | None:
    """Without names it pairs the two judges that were used last, if there are two."""
    with store.views(days=days, unlimited=True) as views:
        used = views.rows("reports/supports/judges")
        judges = [row["judge"] for row in reversed(used[:2])]
        if names:
            judges = [row["judge"] for name in names for row in [each for each in used if name in each.values()][:1]]
        if len(set(judges)) < 2:
            if names:
                known = ", ".join(row["judge"] for row in used) or "none"
                raise BadInputError(f"Name two judges of claims that the store has. It has: {known}.")
            return None
        agreed: Counter[str] = Counter()
        changed: dict[str, list[SupportChange]] = {support: [] for support in Support}
        for row in views.stream("reports/supports/pairs", first=judges[0], second=judges[1]):
            before, after = row.pop("support_before"), row.pop("support_after")
            if before == after:
                agreed[after] += 1
            else:
                changed[after].append(SupportChange(**row))
    return PairedSupports(
        judges=(judges[0], judges[1]),
        pairs=agreed.total() + sum(map(len, changed.values())),
        both_supported=agreed[Support.LIKELY_SUPPORTED],
        both_need_review=agreed[Support.NEEDS_REVIEW],
        newly_supported=changed[Support.LIKELY_SUPPORTED],
        newly_need_review=changed[Support.NEEDS_REVIEW],
    )
