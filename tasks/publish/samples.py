"""Only a sample that has passed the quality gate is exported or reviewed."""

from citewatch.schemas.errors import BadInputError
from citewatch.warehouse.store import Store


def closed_samples(store: Store, only: int | None = None) -> list[int]:
    """Oldest first, and never empty."""
    with store.views() as views:
        closed = [row["sample"] for row in views.rows("reports/export/closed_samples")]
    location = store.folder.location
    if not closed:
        raise BadInputError(f"No sample in {location} has passed the quality gate yet. Make one with: citewatch run")
    if only is not None and only not in closed:
        raise BadInputError(f"{location} has no published sample {only}. The newest is {closed[-1]}.")
    return closed if only is None else [only]
