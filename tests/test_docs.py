"""The manual's examples run, its links lead somewhere, and its reference pages match the code."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import citewatch
from citewatch.cli import cli
from citewatch.warehouse.store import Store
from tests.support.commands import BIN, variables_for
from tests.support.pages import TRUE, story
from tests.support.stores import log_row, night, settings_for, write_log

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE_URL = "https://example.com/ferry"


def examples(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def pages_with(*languages):
    return [pytest.param(page, id=page.name) for page in PAGES if examples(page, *languages)]


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("sh", "python", "sql"))
def test_the_examples_run(page, tmp_path, web):
    """In a folder with a log, its frozen sample and a store, and with the example's URL served on loopback."""
    url = story(web, "http://news.test/ferry")
    log = write_log(tmp_path / "citations.jsonl", [(url, TRUE)])
    citewatch.freeze(log, tmp_path / "sample.jsonl")
    store = Store(tmp_path / "citewatch-store")
    night(store, settings_for(store, web), [log_row(url, TRUE)])
    env = os.environ | variables_for(web) | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    programs = {"sh": ["bash", "-e", "-c"], "python": [sys.executable, "-c"], "sql": ["citewatch", "sql"]}
    for language, code in examples(page, *programs):
        on_loopback = code.replace(EXAMPLE_URL, url)
        assert "https://" not in on_loopback, "an example that runs may reach only the loopback web"
        done = subprocess.run([*programs[language], on_loopback], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", pages_with("toml", "json"))
def test_the_examples_of_settings_and_logs_are_valid(page, tmp_path):
    for language, code in examples(page, "toml", "json"):
        if language == "json":
            assert json.loads(code)
        else:
            (tmp_path / "example.toml").write_text(code, encoding="utf-8")
            assert citewatch.load_settings(tmp_path / "example.toml").model_fields_set


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_flag_in_an_example_exists(page):
    for _, code in examples(page, "sh", "text"):
        for name, rest in re.findall(r"\bcitewatch ([a-z]+)\b([^\n&#]*)", code):
            command = cli.get_command(None, name)
            assert command, name
            assert set(re.findall(r" (--[a-z-]+)", rest)) <= {flag for option in command.params for flag in option.opts}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_command_and_page_is_listed():
    commands, readme = (ROOT / "docs/first-run.md").read_text(encoding="utf-8"), PAGES[0].read_text(encoding="utf-8")
    assert [name for name in cli.list_commands(None) if f"`{name}`" not in commands] == []
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_reference_pages_are_up_to_date():
    for name, page in runpy.run_path(ROOT / "scripts/write_reference.py")["PAGES"].items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == "\n".join(page()), "run `make docs`"
