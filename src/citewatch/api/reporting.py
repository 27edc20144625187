"""`report` and `export`: the dashboard, and the data behind it."""

import os
from typing import Any

from citewatch.api.arguments import Config, StrPath
from citewatch.tasks.configuration import load_settings
from citewatch.warehouse.store import Store


def report(*, out: StrPath | None = None, public: bool = False, config: Config = None, **settings: Any) -> str:
    """Publishes the dashboard in the folder `out`, and returns the path or URL of its `index.html`.

    A `public` dashboard has no quotes, no full URLs and no response ids.
    """
    from citewatch.tasks.publish.dashboard import publish_dashboard

    chosen = load_settings(config, **settings)
    return publish_dashboard(Store.existing(chosen.store), chosen, out and os.fspath(out), public=public)
