"""Makes `index.html`. The latest night's headline is in the HTML itself; scripts add the rest, for any period."""

import re
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import jinja2
import orjson
from markupsafe import Markup

from citewatch.schemas import wording
from citewatch.schemas.alerts import Standing
from citewatch.schemas.errors import CitewatchError
from citewatch.schemas.secret_urls import mask_secrets
from citewatch.schemas.settings import Settings
from citewatch.schemas.summaries import LEAST_JUDGED
from citewatch.tasks.publish.dashboard import words
from citewatch.tasks.publish.dashboard.destination import FILES, GENERATOR, Destination
from citewatch.tasks.publish.dashboard.items import LISTS, MEASURES
from citewatch.warehouse.views import Row

_SCRIPTS = (
    *("base", "theme", "address", "counts", "tables", "lead", "charts", "panels", "breakdowns"),
    *("evidence", "failures", "claims", "start"),
)
_DATA = re.compile(rb'<script id="data" type="application/json">(.*?)</script>')
_PUBLIC_MARK = b"<body data-public>"
_PUBLIC_NOTICE = "The latest run published no figures."
_TICK = f'<span class="tag under" id="standing">{words.STANDINGS[Standing.UNDER]}</span>'
_NO_TICK = f'<span class="tag caution" id="standing">{words.NOT_UP_TO_DATE}</span>'
# The alerts that take the tick away.
_MISSING_FIGURES = {"gate", "no_citations", "own_outage", "rows_missing", "run_failed", "source_down", "store_damaged"}


def render_page(destination: Destination, settings: Settings, data: Row, **content: object) -> bytes:
    """Returns the HTML of the page, and writes the scripts that it needs. They read `data`."""
    scripts = [destination.add("dashboard", "\n".join(_static(f"{name}.js") for name in _SCRIPTS).encode())]
    if content.get("figures"):
        scripts.append(destination.add("plotly", _plotly_script()))
    return (
        _templates()
        .get_template("index.html")
        .render(
            content,
            data=data | _constants(settings),
            settings=settings,
            public=settings.dashboard.public,
            generator=Markup(GENERATOR.decode()),
            style=Markup(_static("style.css")),
            scripts=scripts,
        )
        .encode()
    )


def data_of(index: bytes | None) -> Row:
    """The data that a published page gives its scripts."""
    found = _DATA.search(index or b"")
    return orjson.loads(found[1]) if found else {}


def with_notice(index: bytes, message: str) -> bytes:
    """The page with this notice in place of any other. A public page gives no cause, as that may name a file."""
    template = Markup(
        '<p class="notice missed" id="notice" role="alert"><strong>These figures are not up to date.</strong> {}</p>'
    )
    index = _filled(
        index, b"notice", template.format(_PUBLIC_NOTICE if _PUBLIC_MARK in index else mask_secrets(message))
    )
    return _filled(index, b"tick", _NO_TICK)


def with_alerts(index: bytes, alerts: list[Row]) -> bytes:
    """The page with these open alerts. A public page shows none, since a title may name any label."""
    is_behind = b'id="notice"' in index or any(row["key"].partition(":")[0] in _MISSING_FIGURES for row in alerts)
    index = _filled(index, b"tick", _NO_TICK if is_behind else _TICK)
    if _PUBLIC_MARK in index:
        return index
    return _filled(index, b"alerts", _templates().get_template("alerts.html").render(alerts=alerts))


def _filled(index: bytes, slot: bytes, html: str) -> bytes:
    inside = re.compile(b"(?<=<!--%s-->).*?(?=<!--/%s-->)" % (slot, slot), re.DOTALL)
    return inside.sub(lambda _: html.encode(errors="backslashreplace"), index, count=1)


def _constants(settings: Settings) -> Row:
    return {
        "files": FILES,
        "public": settings.dashboard.public,
        "lists": LISTS,
        "measures": MEASURES,
        "limits": {name: getattr(settings, share.limit) for name, share in MEASURES.items() if share.limit},
        "least_judged": LEAST_JUDGED,
        "baseline_nights": settings.dashboard.baseline_samples,
        "max_table_rows": settings.dashboard.max_table_rows,
        "meanings": words.MEANINGS,
        "histories": words.HISTORIES,
        "not_up_to_date": words.NOT_UP_TO_DATE,
    }


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=lambda value: mask_secrets(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_function"] = _as_json
    environment.globals.update(words=words, standing_in_words=wording.standing_in_words, zip=zip)
    environment.filters.update(
        number="{:,}".format,
        percent=wording.percent,
        counted=wording.counted,
        in_words=wording.rate_in_words,
        spoken=words.spoken,
        day=words.day_words,
        ages=words.ages,
    )
    return environment


def _as_json(data: object, **_: object) -> str:
    return orjson.dumps(data, option=orjson.OPT_NON_STR_KEYS).decode()


def _static(name: str) -> str:
    return files(__package__).joinpath(f"static/{name}").read_text(encoding="utf-8")


def _plotly_script() -> bytes:
    """The chart library's script, read from plotly's package without importing it, which is slow."""
    package = find_spec("plotly")
    if package is None or package.origin is None:
        raise CitewatchError("The dashboard's charts need plotly. Install citewatch again, with its dependencies.")
    return Path(package.origin).with_name("package_data").joinpath("plotly.min.js").read_bytes()
