import json
import os
import pty
import tomllib
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import citewatch
from citewatch.cli import cli
from citewatch.demo.articles import article
from citewatch.demo.web import Resource
from tests.support.commands import command, start, variables_for
from tests.support.pages import INVENTED, TRUE, mixed_pairs, story
from tests.support.stores import log_row, night, settings_for, write_log


def test_check_prints_the_evidence_of_one_quote(invoke, web):
    url = story(web, "http://news.test/", "The new pier will cost the town 4.2 million pounds over three years.")
    quote = "The new pier will cost the town 42 million pounds over three years."
    status, output = invoke("check", "--url", url, "--quote", quote)
    assert status == 1
    assert output.startswith("not_on_page/altered")
    assert "page says 4.2, quote says 42" in output


@pytest.mark.parametrize(
    ("rows", "flags", "status"),
    [([0, 2], [], 0), ([0, 1], [], 1), ([0, 1], ["--threshold", "0.5"], 0), ([2], [], 4)],
    ids=["no miss", "a miss", "a miss within the threshold", "no page read"],
)
def test_the_exit_status_of_check(invoke, web, rows, flags, status):
    write_log("log.jsonl", [mixed_pairs(web)[row] for row in rows])
    assert invoke("check", "log.jsonl", *flags)[0] == status


def test_check_writes_a_row_for_each_citation_and_keeps_the_rates_apart(invoke, web, tmp_path):
    write_log("log.jsonl", mixed_pairs(web) * 2)
    _, output = invoke("check", "log.jsonl", "--out", "out.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert sorted((row["url"], row["quote"]) for row in rows) == sorted(mixed_pairs(web))
    assert {"citation_id", "day", "kind", "verdict", "outcome", "match_fraction", "page_chars", "artefact"} < {*rows[0]}
    assert "Not-on-page rate: 50.00% (1 of 2" in output
    assert "Unreadable share of quotes: 33.33% (1 of 3" in output


def test_check_reads_times_in_nanoseconds(web, tmp_path):
    moment, took = pa.scalar(1_785_585_600_000_000_001, pa.timestamp("ns", "Asia/Tokyo")), pa.duration("ns")
    columns = {
        "url": [story(web, "http://news.test/")],
        "quote": [TRUE],
        "timestamp": [moment],
        "steps": pa.array([[{"at": moment.value}]], pa.list_(pa.struct({"at": moment.type}))),
        "took": pa.array([{"model": 1}], pa.map_(pa.string(), took)),
        "pair": pa.array([[1, 2]], pa.list_(took, 2)),
        "by_time": pa.array([[(1, "start")]], pa.map_(took, pa.string())),
        "clock": pa.array([1], pa.time64("ns")),
    }
    pq.write_table(pa.table(columns), tmp_path / "log.parquet")
    variables = variables_for(web)
    done = command("check", "log.parquet", "--threshold", "0.5", "--out", "-", cwd=tmp_path, env=variables)
    assert (done.returncode, json.loads(done.stdout)["day"]) == (0, "2026-08-01")


def test_bare_links_get_link_health_and_never_a_rate(invoke, web):
    links = [story(web, "http://news.test/"), web.serve("http://gone.test/", Resource(status=404))]
    status, output = invoke("check", write_log("log.jsonl", [(url, None) for url in links]), "--max-dead-links", "0.5")
    assert status == 0
    assert "Not-on-page rate: no data" in output
    assert "Bare links: http_404 1, readable 1" in output


def test_snippets_and_unopened_pages_are_rated_apart(invoke, web, tmp_path):
    url = story(web, "http://news.test/")
    rows = [
        {"quote": TRUE, "opened": True},
        {"quote": INVENTED, "opened": False},
        {"quote": f"{INVENTED}!", "kind": "snippet"},
    ]
    (tmp_path / "log.jsonl").write_text("".join(json.dumps({"url": url} | row) + "\n" for row in rows))
    _, output = invoke("check", "log.jsonl")
    assert "Not-on-page rate: 50.00% (1 of 2" in output
    assert "of provider snippets: 100.00% (1 of 1" in output
    assert "Never opened: 50.00% (1 of 2" in output
    assert "if never opened: 100.00% (1 of 1" in output


def test_a_frozen_sample_freezes_to_the_same_hash(invoke, web):
    write_log("log.jsonl", [*mixed_pairs(web), ("http://link.test/", None)])
    _, first = invoke("freeze", "log.jsonl", "--out", "sample.jsonl")
    assert invoke("freeze", "sample.jsonl", "--out", "again.jsonl") == (0, first)
    assert (len(first.strip()), web.visits) == (64, [])


def test_text_from_logs_and_pages_cannot_steer_the_terminal(invoke, web, store):
    quote = f"\x1b]0;owned\x07\x1b[2J\u202e{TRUE[:-5]} June."
    url = web.serve("http://news.test/", article(TRUE))
    night(store, settings_for(store, web), [log_row(url, quote)])
    for arguments in (
        ["check", "--url", url, "--quote", quote],
        ["sql", "SELECT quote FROM citations", "--store", "store"],
    ):
        output = invoke(*arguments)[1]
        assert "ferry company" in output
        assert not {"\x1b", "\x07", "\u202e"} & set(output)


def test_sql_prints_json_and_explains_a_wrong_query(invoke, web, store):
    night(store, settings_for(store, web), [log_row(*pair) for pair in mixed_pairs(web)])
    _, output = invoke(
        "sql", "SELECT day, count(*) / 8 AS n FROM judgements GROUP BY day", "--store", "store", "--json"
    )
    assert json.loads(output) == {"day": "2026-08-01", "n": 0.5}
    assert {"citations", "fetches", "judgements", "drift"} < set(
        invoke("sql", "SHOW TABLES", "--store", "store")[1].split()
    )
    with pytest.raises(citewatch.BadInputError, match="verdikt"):
        invoke("sql", "SELECT verdikt FROM judgements", "--store", "store")


def test_init_keeps_what_it_took_to_read_the_sample_and_doctor_tries_it_all(invoke, web, tmp_path, closed_port):
    (tmp_path / "day-2026-08-01.csv").write_text(f"where,said\nhttp://news.test/,{TRUE}\n")
    _, output = invoke("init", "day-2026-08-01.csv", "--url-field", "where", "--quote-field", "said")
    assert "holds 1 quote" in output
    (source,) = tomllib.loads((tmp_path / "citewatch.toml").read_text())["sources"]
    assert source == {"name": "production", "path": "day-*.csv", "url_field": "where", "quote_field": "said"}
    with pytest.raises(citewatch.BadInputError, match="--force"):
        invoke("init")

    hook = web.serve("/hook", "ok")
    status, output = invoke("doctor", "--send-test-alert", "--notify", hook.replace("http", "json"))
    assert (status, "1 row to read" in output, len(web.visits_to(hook))) == (0, True, 1)
    with (tmp_path / "citewatch.toml").open("a") as file:
        file.write(f'[[sources]]\nname = "api"\nurl = "http://127.0.0.1:{closed_port}/"\nretries = 0\n')
    status, output = invoke("doctor")
    assert (status, "FAILED  source api" in output) == (4, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["freeze", "absent.jsonl", "--out", "out"], "absent.jsonl: no such file"),
        (["run", "absent.jsonl"], "absent.jsonl: no such file"),
        (["check", "empty.jsonl"], "empty.jsonl"),
        (["run", "empty.jsonl", "--threshold", "10"], "setting `threshold`"),
        (["run", "empty.jsonl", "--day", "yesterday"], "not a day"),
        (["run"], "Name a LOG"),
        (["sql", "SELECT 1"], "holds no store"),
    ],
)
def test_bad_input_exits_2_with_a_message_and_makes_no_store(tmp_path, arguments, message):
    (tmp_path / "empty.jsonl").touch()
    done = command(*arguments, cwd=tmp_path)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["empty.jsonl"]


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_bar_and_colour_unless_told_not_to(tmp_path, web, no_color):
    write_log(tmp_path / "log.jsonl", mixed_pairs(web))
    screen, terminal = pty.openpty()
    env = variables_for(web) | {"NO_COLOR": no_color, "TERM": "xterm"}
    process = start("check", "log.jsonl", cwd=tmp_path, env=env, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError), open(screen, "rb", 0) as file:  # noqa: PTH123
        while chunk := file.read(4096):
            shown += chunk
    process.wait()
    assert b"Pages judged: 0 of 2" in shown
    assert (b"\x1b[31m" in shown) == (not no_color)


def test_the_shell_completes_commands(tmp_path):
    env = {"_CITEWATCH_COMPLETE": "bash_complete", "COMP_WORDS": "citewatch rej", "COMP_CWORD": "1"}
    assert command(cwd=tmp_path, env=env).stdout.strip() == "plain,rejudge"


def test_every_command_has_an_example_and_a_function():
    for name in cli.list_commands(None):
        assert f"citewatch {name}" in CliRunner().invoke(cli, [name, "--help"]).stdout.partition("Example")[2]
        assert callable(getattr(citewatch, "run_demo" if name == "demo" else name))
