"""Claims with their evidence, as lines for the terminal."""

from collections.abc import Iterator, Sequence

from citewatch.cli.terminal import coloured, one_line
from citewatch.schemas.supports import ClaimSupport, PairedSupports, Support, SupportChange
from citewatch.schemas.wording import counted

_MOST_LISTED = 5
_LONGEST_TEXT_CHARS = 300


def least_supported_lines(claims: Sequence[ClaimSupport]) -> Iterator[str]:
    """The claims that most need review, each once."""
    doubted = {each.claim_id: each for each in claims if each.support == Support.NEEDS_REVIEW}
    for each in sorted(doubted.values(), key=lambda each: each.support_score or 0)[:_MOST_LISTED]:
        yield f"{coloured('needs review', 'yellow', bold=True)}  support {each.support_score:.2f}  {one_line(each.url)}"
        yield from (*_evidence(each), "")
    if len(doubted) > _MOST_LISTED:
        yield f"… and {len(doubted) - _MOST_LISTED:,} more claims that need review. --claims-out lists all.\n"


def paired_support_lines(paired: PairedSupports) -> Iterator[str]:
    first, second = map(one_line, paired.judges)
    yield coloured(f"Claims: {first}, then {second}", bold=True)
    yield f"{counted(paired.pairs, 'claim')} could be judged by both. Only a review tells which judge is right."
    yield f"  likely supported under both  {paired.both_supported:>7,}"
    yield f"  need review under both       {paired.both_need_review:>7,}"
    yield from _changes("Need review under the second only", paired.newly_need_review)
    yield from _changes("Likely supported under the second only", paired.newly_supported)


def _changes(heading: str, changes: Sequence[SupportChange]) -> Iterator[str]:
    yield from ("", coloured(f"{heading}: {len(changes):,}", bold=True))
    for change in changes[:_MOST_LISTED]:
        yield f"{change.score_before:.2f} -> {change.score_after:.2f}  {one_line(change.url)}"
        yield from _evidence(change)
    if len(changes) > _MOST_LISTED:
        yield f"and {len(changes) - _MOST_LISTED:,} more, which --json lists"


def _evidence(judged: ClaimSupport | SupportChange) -> Iterator[str]:
    for label, text in (("claim", judged.claim), ("page", judged.support_passage), ("note", judged.support_note)):
        if text:
            line = one_line(text)
            yield f"  {label:<6} {line[:_LONGEST_TEXT_CHARS]}{'…' if len(line) > _LONGEST_TEXT_CHARS else ''}"
