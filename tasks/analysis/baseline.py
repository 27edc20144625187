"""Whether a check is provably worse than an earlier one.

Citations of one URL in both checks are paired, and their losses are held against their gains. The check's other
citations are held against the baseline's rate, and so are all together. Each is proof if its 95% interval, which allows
for clustering by site, lies above 0, and an exact test agrees: the interval alone is too bold on small counts.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import exp, lgamma, log
from typing import NamedTuple

import pyarrow as pa

from citewatch.schemas.baselines import BaselineComparison, BaselineFigure, NewFailure
from citewatch.schemas.comparisons import Difference
from citewatch.schemas.summaries import Rate
from citewatch.schemas.verdicts import Kind, Verdict
from citewatch.tasks.analysis.comparison import difference, net_change
from citewatch.warehouse.views import Row, Views

_RISK = 0.025  # of each of the two tests, one-sided
_LINK_ROWS = pa.schema(dict.fromkeys(("url", "site", "page_unreadable"), pa.string()))
_TRIAL_ROWS = pa.schema({"site": pa.string(), "is_hit": pa.bool_()})


class _Trial(NamedTuple):
    """A judged quote, or a URL that is known to be dead or alive."""

    url: str
    quote: str | None
    site: str | None
    failed: bool


def compare_with_baseline(views: Views, baseline: Sequence[Row], rows: Sequence[Row]) -> BaselineComparison:
    """Both are rows of `judgements`."""
    figures, new_failures, not_compared = {}, [], []
    cited = {row["url"] for row in rows}
    unread = {row["url"] for row in rows if row["verdict"] == Verdict.UNREADABLE}
    for kind in Kind:
        before, now = _trials(views, baseline, kind), _trials(views, rows, kind)
        if now:
            unjudged = cited if kind == Kind.LINK else unread
            figures[kind.value] = _figure(views, before, now, unjudged - {each.url for each in now})
            known = {(each.url, each.quote) for each in before if each.failed}
            new_failures += _failures(rows, kind, {(each.url, each.quote) for each in now if each.failed} - known)
        if _lacks_a_side(kind, baseline, before, now, rows):
            not_compared.append(kind)
    return BaselineComparison(
        figures=figures,
        new_failures=new_failures,
        not_compared=not_compared,
        is_worse=any(figure.is_worse for figure in figures.values()),
        has_other_judge=not {row["judge_version"] for row in baseline}
        <= {None, *(row["judge_version"] for row in rows)},
    )


def _lacks_a_side(
    kind: Kind, baseline: Sequence[Row], before: Sequence[_Trial], now: Sequence[_Trial], rows: Sequence[Row]
) -> bool:
    """Whether failures have too little of the baseline to be held against, or the log has lost all its quotes."""
    if kind == Kind.LINK:
        return not before and any(each.failed for each in now)
    if before and all(row["kind"] == Kind.LINK or row["verdict"] == Verdict.REFUSED for row in rows):
        return True
    cited = sum(row["kind"] == kind and row["verdict"] != Verdict.REFUSED for row in baseline)
    return len(before) * 2 < max(cited, 1) and any(each.failed for each in now)


def _trials(views: Views, rows: Sequence[Row], kind: Kind) -> list[_Trial]:
    if kind == Kind.LINK:  # a citation that brought its own document was never fetched
        views.attach(
            "link_rows", pa.Table.from_pylist([row for row in rows if not row.get("document_sha256")], _LINK_ROWS)
        )
        return [
            _Trial(row["url"], None, row["site"], row["is_dead"])
            for row in views.stream("reports/baseline/link_health")
        ]
    return [
        _Trial(row["url"], row["quote"], row["site"], row["verdict"] == Verdict.NOT_ON_PAGE)
        for row in rows
        if row["kind"] == kind and row["verdict"] in (Verdict.ON_PAGE, Verdict.NOT_ON_PAGE)
    ]


def _failures(rows: Sequence[Row], kind: Kind, new: set[tuple[str, str | None]]) -> list[NewFailure]:
    found: dict[tuple[str, str | None], NewFailure] = {}
    for row in rows:
        quote, outcome = (None, row["page_unreadable"]) if kind == Kind.LINK else (row["quote"], row["outcome"])
        if (row["url"], quote) in new and kind in (Kind.LINK, row["kind"]):
            refs = found.setdefault((row["url"], quote), NewFailure(kind, row["url"], quote, outcome, [])).refs
            refs += [ref for ref in row["refs"] if ref not in refs]
    return list(found.values())


def _paired(before: Sequence[_Trial], now: Sequence[_Trial]) -> tuple[list[tuple[_Trial, _Trial]], Sequence[_Trial]]:
    """The pairs, and what is left of `now`. The same quote is paired first, and then any other of the same URL."""
    pairs = []
    for fields in (2, 1):
        waiting = defaultdict(list)
        for old in before:
            waiting[old[:fields]].append(old)
        left = []
        for new in now:
            if waiting[new[:fields]]:
                pairs.append((waiting[new[:fields]].pop(), new))
            else:
                left.append(new)
        before, now = [old for olds in waiting.values() for old in olds], left
    return pairs, now


def _figure(views: Views, before: Sequence[_Trial], now: Sequence[_Trial], unjudged: set[str]) -> BaselineFigure:
    """`unjudged` has the URLs that are still cited, but gave no answer this time."""
    pairs, unpaired = _paired(before, now)
    old, new, rest = (_rate(views, ((each.site, each.failed) for each in side)) for side in (before, now, unpaired))
    losses = _rate(views, ((b.site, b.failed and not a.failed) for a, b in pairs))
    gains = _rate(views, ((b.site, a.failed and not b.failed) for a, b in pairs))

    def lost_more(lost: Rate) -> bool:
        return _is_rise(net_change(lost, gains)) and _sign_test(lost.count, gains.count) <= _RISK

    def is_over_old(rate: Rate) -> bool:
        return _is_rise(difference(rate, old)) and _fisher_test(rate, old) <= _RISK

    rises = []
    if least := _least_proof(views, losses, losses.of - gains.count, lost_more):
        rises.append(least - (gains.share or 0))
    for rate in (rest, new) if pairs else (new,):
        if least := _least_proof(views, rate, rate.of, is_over_old):
            rises.append(least - (old.share or 0))
    # Known failures that cannot be read now were not mended, and must not make up for new ones.
    comparable = [each.failed for each in before if each.url not in unjudged] or [each.failed for each in before]
    is_higher = new.count * len(comparable) > sum(comparable) * new.of
    return BaselineFigure(
        before=old,
        now=new,
        pairs=len(pairs),
        losses=losses.count,
        gains=gains.count,
        is_worse=is_higher and (lost_more(losses) or is_over_old(rest) or is_over_old(new)),
        least_rise=min(rises, default=None),
    )


def _rate(views: Views, trials: Iterable[tuple[str | None, bool]]) -> Rate:
    views.attach("trial_rows", pa.Table.from_pylist([{"site": s, "is_hit": hit} for s, hit in trials], _TRIAL_ROWS))
    return Rate(**views.row("reports/baseline/rate")["rate"])


def _least_proof(views: Views, seen: Rate, most: int, proves: Callable[[Rate], bool]) -> float | None:
    """The least share of the same trials that `proves` would accept, with up to `most` hits clustered as these are."""

    def would_prove(count: int) -> bool:
        share = count / seen.of
        bounds = views.row("reports/baseline/bounds", share=share, trials=seen.of / seen.design_effect)
        return proves(Rate(count, seen.of, share, **bounds))

    count = 1 + bisect_left(range(1, most + 1), True, key=would_prove)
    return count / seen.of if count <= most else None


def _is_rise(change: Difference | None) -> bool:
    return change is not None and change.low > 0


def _sign_test(losses: int, gains: int) -> float:
    """The chance of so many losses or more, if a change were as likely to be a gain."""
    changes = losses + gains
    return sum(exp(_log_ways(changes, count) - changes * log(2)) for count in range(losses, changes + 1))


def _fisher_test(new: Rate, old: Rate) -> float:
    """The chance that so many of all failures, or more, are among the new trials, if both had the same rate."""
    hits = new.count + old.count
    all_ways = _log_ways(new.of + old.of, hits)
    counts = range(new.count, min(new.of, hits) + 1)
    return sum(exp(_log_ways(new.of, count) + _log_ways(old.of, hits - count) - all_ways) for count in counts)


def _log_ways(of: int, chosen: int) -> float:
    return lgamma(of + 1) - lgamma(chosen + 1) - lgamma(of - chosen + 1)
