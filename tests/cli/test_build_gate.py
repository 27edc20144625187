import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import citewatch
from citewatch.demo.web import Resource
from tests.support.pages import INVENTED, TRUE, story
from tests.support.stores import log_row, night, settings_for, write_log


def log_of(web, name="log.jsonl", good=0, bad=0, blocked=0, dead=0):
    quotes = [TRUE] * good + [INVENTED] * bad
    pairs = [(story(web, f"http://news.test/{n}"), quote) for n, quote in enumerate(quotes)]
    for status, count in ((403, blocked), (404, dead)):
        pairs += [(web.serve(f"http://news.test/{status}/{n}", Resource(status=status)), TRUE) for n in range(count)]
    return write_log(name, pairs)


@pytest.mark.parametrize(
    ("log", "flags", "status"),
    [
        ({"good": 8, "bad": 2}, ["--threshold", "0.1"], 1),
        ({"good": 9, "bad": 1}, ["--threshold", "0.1"], 0),
        ({"good": 2, "dead": 1}, [], 1),
        ({"good": 2, "dead": 1}, ["--max-dead-links", "0.5"], 0),
        ({"good": 1, "blocked": 2}, ["--threshold", "0.1"], 4),
        ({"bad": 1, "blocked": 2}, ["--threshold", "0.1"], 1),
    ],
)
def test_the_rates_themselves_decide(invoke, web, log, flags, status):
    returned, output = invoke("check", log_of(web, **log), "--json", *flags)
    figures = json.loads(output)
    assert (returned, figures["exit_status"]) == (status, status)
    assert (figures["not_on_page_rate"]["count"], figures["dead_link_rate"]["count"]) == (
        log.get("bad", 0),
        log.get("dead", 0),
    )


def test_a_log_that_is_mostly_rejected_does_not_pass(invoke, web):
    log = Path(log_of(web, good=1))
    log.write_text(log.read_text() + '{"quote": "no address"}\n{"quote": "nor here"}\n')
    status, output = invoke("check", str(log))
    assert (status, "Most of the log could not be read: 2 rows." in output) == (4, True)


def test_a_baseline_excuses_known_failures_and_may_be_the_out_file_too(invoke, web, monkeypatch):
    monkeypatch.setenv("CITEWATCH_THRESHOLD", "0.1")
    known = log_of(web, good=8, bad=2, dead=4)
    assert invoke("check", known, "--out", "old.jsonl")[0] == 1
    assert invoke("check", known, "--baseline", "old.jsonl", "--day", "2026-08-02")[0] == 0
    status, output = invoke(
        "check", log_of(web, good=1, bad=9, dead=4), "--baseline", "old.jsonl", "--out", "old.jsonl"
    )
    assert status == 1
    for words in ("New failures: 7", "Of 10 pairs, 7 got worse and 0 better", "could have been seen is 60.0 points"):
        assert words in output


def test_a_log_that_lost_its_quotes_does_not_pass_against_a_baseline(invoke, web):
    invoke("check", log_of(web, good=1), "--out", "old.jsonl")
    status, output = invoke("check", write_log("new.jsonl", [("http://news.test/0", None)]), "--baseline", "old.jsonl")
    assert (status, "The baseline has quotes, and this log has none" in output) == (4, True)


def test_markdown_keeps_text_from_logs_as_text(invoke, web):
    quote = f"`` <img src=x> @team [a](http://b.test) **\n# {INVENTED} `"
    status, output = invoke(
        "check", write_log("log.jsonl", [(story(web, "http://news.test/?token=s3cret"), quote)]), "--markdown"
    )
    assert (status, output.splitlines()[0]) == (1, "## Citation check failed")
    assert "s3cret" not in output
    inline = [child for token in MarkdownIt().parse(output) for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert [child.type for child in inline if "@team" in child.content] == ["code_inline"]
    assert " ".join(quote.split()) in [child.content for child in inline]


def test_rows_lead_to_their_responses(invoke, web, store):
    url = story(web, "http://news.test/")
    shown = [("r2", "small"), ("r1", "large"), ("r1", "large")]
    Path("log.jsonl").write_text(
        "\n".join(json.dumps({"url": url, "quote": TRUE, "response_id": r, "model": m}) for r, m in shown)
    )
    row = json.loads(invoke("check", "log.jsonl", "--out", "-")[1])
    expected = {"refs": ["r1", "r2"], "labels": {"model": ["large", "small"]}}
    assert {name: row[name] for name in expected} == expected
    night(
        store, settings_for(store, web), [*(log_row(url, TRUE, ref=r, model=m) for r, m in shown), log_row(url, None)]
    )
    rows = citewatch.sql("SELECT refs, labels FROM judgements ORDER BY quote", store=store.folder.location)
    assert rows == [expected, {"refs": [], "labels": {}}]
