import re

import click

from citewatch.cli.run_text import result_lines
from citewatch.demo.web import Resource
from citewatch.schemas.log_rows import Reject
from tests.support.monitoring import alerted, cited
from tests.support.pages import TRUE, mixed_pairs
from tests.support.stores import log_row, night_result, settings_for


def shown(result, **options):
    return click.unstyle("\n".join(result_lines(result, **options)))


def test_what_is_over_its_limit_comes_first_and_a_bad_night_fits_one_screen(store):
    snippets = cited(kind="snippet", verbatim=30)
    result = alerted(store, settings_for(store), cited(verbatim=60, missing=2, http_404=70, http_403=9) + snippets)
    lines = shown(result).splitlines()
    assert lines[0].startswith("Dead links: 43.21% (70 of 162")
    assert sum(-(-len(line) // 80) or 1 for line in lines) <= 24
    assert not re.search(r"sample|sha256|http_40", "\n".join(lines))
    assert "http_403 9" in shown(result, verbose=True)


def test_what_needs_attention_is_not_left_to_verbose(store, web):
    busy = web.serve("http://busy.test/", Resource(status=503))
    rows = [
        *(log_row(*pair) for pair in mixed_pairs(web)),
        log_row(busy, TRUE),
        log_row(busy.replace("busy", "news") + "story", None),
    ]
    settings = settings_for(store, fetch=web.fetch_settings(max_wait_s=0))
    text = shown(night_result(store, settings, [*rows, Reject("log.jsonl", 9, "not JSON", "0" * 64)]))
    assert text.startswith("Not-on-page rate: 50.00% (1 of 2")
    for words in (
        "Not read: 1 log row",
        "second tries: 1 page",
        "Unreadable: 2 of 4 quotes",
        "6 citations (1 refused)",
    ):
        assert words in text
