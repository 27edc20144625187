"""The names that public forms show in place of hosts and sites that are the user's own business."""

import hmac
from collections.abc import Callable
from itertools import count

import orjson

from citewatch.schemas.secret_urls import holds_secret
from citewatch.warehouse.commit_log import commit_name, read_entry
from citewatch.warehouse.storage import Folder
from citewatch.warehouse.views import Row, Views


def stand_ins_for(views: Views, folder: Folder, is_private: Callable[[str], bool] | None) -> list[Row]:
    """A row for each host and each site to hide. No two share a stand-in, so rates and intervals stay the same."""
    signed: set[str] = set()
    for row in views.stream("reports/export/urls_with_parameters"):
        if row["host"] not in signed and holds_secret(row["url"]):
            signed.add(row["host"])
    named = (
        [row["host"] for row in views.stream("reports/export/hosts") if is_private(row["host"])] if is_private else []
    )
    hidden = views.rows("reports/export/hidden_names", others=[*signed, *named])
    key = _key_of(folder) if hidden else b""
    return [
        row | {"stand_in": f"hidden-{hmac.digest(key, row['name'].encode(), 'sha256')[:8].hex()}"} for row in hidden
    ]


def _key_of(folder: Folder) -> bytes:
    """The store's first commit that adds files. Their names are random, and it never changes and is never shown."""
    entries = (read_entry(folder, commit_name(number)) for number in count(1))
    return orjson.dumps(next(entry["add"] for entry in entries if entry["add"]))
