"""The same judge is not the same ruler when the citations' languages, lengths, formats or sites shift."""

from collections.abc import Iterator
from math import sqrt

from citewatch.schemas.wording import percent
from citewatch.warehouse.views import Views

_LEAST_MOVED_SHARE = 0.10
_Z = 3.09  # one-sided 99.9%


def mix_warnings(views: Views) -> Iterator[str]:
    """A shift counts when it is both large and beyond chance."""
    for row in views.rows("reports/compare/mix"):
        if row["moved_share"] >= _LEAST_MOVED_SHARE and row["chi_square"] > _critical(row["degrees_of_freedom"]):
            value, before, after = row["most_moved"].values()
            yield (
                f"The mix of {row['trait']} has shifted: `{value}` went from {percent(before, 0)} to "
                f"{percent(after, 0)} of the judged citations. That alone can move the rate."
            )


def _critical(degrees_of_freedom: int) -> float:
    """Of the chi-square distribution, by Wilson and Hilferty's approximation."""
    variance = 2 / (9 * degrees_of_freedom)
    return degrees_of_freedom * (1 - variance + _Z * sqrt(variance)) ** 3
