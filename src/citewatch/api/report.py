"""`report` and `export`: the dashboard, and the data behind it."""

import os
from typing import Any

from citewatch.api.arguments import Config, Day, StrPath, day_of
from citewatch.schemas.days import days_between
from citewatch.schemas.errors import BadInputError
from citewatch.tasks.configuration import load_settings
from citewatch.tasks.publish.json_lines import check_writable
from citewatch.warehouse.store import Store


def report(
    *,
    out: StrPath | None = None,
    public: bool = False,
    first_day: Day = None,
    last_day: Day = None,
    config: Config = None,
    **settings: Any,
) -> str:
    """Publishes the dashboard in the folder `out`, and returns the path or URL of its `index.html`.

    A `public` dashboard has no quotes, no full URLs and no response ids. With `first_day` or `last_day`, the nights
    between them get all their evidence, however old they are, and the page opens at them.
    """
    from citewatch.tasks.publish.dashboard import publish_dashboard

    chosen = load_settings(config, **settings)
    days = days_between(day_of(first_day) if first_day else None, day_of(last_day) if last_day else None)
    folder = os.fspath(out) if out else None
    return publish_dashboard(Store.existing(chosen.store), chosen, folder, public=public, days=days)


def export(
    out: StrPath,
    *,
    file_format: str | None = None,
    sample: int | None = None,
    warc: bool = False,
    config: Config = None,
    **settings: Any,
) -> int:
    """Writes the public record, and returns the number of citations in it.

    `file_format` is `json`, `jsonl`, `csv` or `parquet`; by default the suffix of `out` tells. With `warc`, it writes
    the archived pages instead, and returns their number.
    """
    loaded = load_settings(config, **settings)
    store = Store.existing(loaded.store)
    check_writable(out)
    if not warc:
        from citewatch.tasks.publish.public_record import export_record, public_store

        return export_record(public_store(store, loaded), os.fspath(out), file_format, sample)
    if file_format or sample is not None:
        raise BadInputError("--warc writes every archived page, and takes neither --format nor --sample.")
    from citewatch.tasks.publish.warc_export import export_warc

    return export_warc(store, os.fspath(out))
