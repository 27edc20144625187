"""How a check stands against its limits. It has no other nights to gather evidence from, so the rates decide."""

from citewatch.schemas.alerts import Standing
from citewatch.schemas.summaries import KindStanding, Rate, Summary


def quote_standings(summary: Summary, threshold: float) -> dict[str, KindStanding]:
    """By kind, for quotes and snippets."""
    cited = {kind: rates for kind, rates in summary.rates.items() if rates.unreadable.of}
    return {kind: _standing(rates.not_on_page, rates.unreadable.of, threshold) for kind, rates in cited.items()}


def link_standing(summary: Summary, limit: float) -> KindStanding | None:
    rate = summary.dead_link_rate
    return _standing(rate, rate.of, limit) if rate.of else None


def _standing(rate: Rate, cited: int, limit: float) -> KindStanding:
    standing = Standing.INCONCLUSIVE if rate.of * 2 < cited else Standing.UNDER
    return KindStanding(Standing.OVER if (rate.share or 0) > limit else standing, rate.of, cited, 1, rate)
