"""Golden judgements: what this `JUDGE_VERSION` finds for every case in the reader's and the judge's tables.

`make golden` renews golden.tsv. It adds new cases, and refuses a changed finding unless the version was raised.
"""

import sys
from hashlib import sha256
from pathlib import Path

import pytest

from citewatch.tasks.checks.version import JUDGE_VERSION
from tests.support.judging import judged
from tests.support.pdfs import pdf
from tests.support.reading import read, sentence
from tests.tasks.checks.quote import test_rules as quotes
from tests.tasks.checks.quote.test_rules import A, B, C
from tests.tasks.read import test_charsets as charsets
from tests.tasks.read import test_pdf as pdfs
from tests.tasks.read.walls import test_rules as walls

GOLDEN = Path(__file__).with_name("golden.tsv")


def cases():
    """Each is a body, a quote, and options of `read`."""
    short = {"floor": 0, "content_type": "text/html; charset=utf-8"}
    for html, quote, *_ in quotes.ON_PAGE.values():
        yield html, quote, short
    for on_page, in_quote in (*quotes.ALTERED_ENDINGS, *quotes.SAME_ENDINGS):
        yield f"<p>{A} {on_page}", f"{A} {in_quote}", short
    for on_page, in_quote in quotes.ALTERED_OPENINGS:
        yield f"<p>{on_page} {A}", f"{in_quote} {A}", short
    for language, on_page, in_quote in quotes.NEGATIONS:
        yield f"<html lang='{language or ''}'>{A} {on_page} {B}", f"{A} {in_quote} {B}", short
    for quote in (None, "The lighthouse keeper", *(case[0] for case in quotes.MISSES.values())):
        yield f"<p>{A}. {B}. {C}.</p>", quote, short
    # A PDF's bytes hold the time of writing, so its address is what tells the case from others.
    for name, (pages, quote, *_) in (pdfs.FOUND | pdfs.NOT_FOUND).items():
        yield pdf(*pages), quote, short | {"url": f"https://pdf.test/{name}"}
    for name, body in pdfs.UNREADABLE.items():
        yield body, A, {"url": f"https://pdf.test/{name}"}
    for html, *redirects in (*(case[1:] for case in walls.WALLS), *walls.DOCUMENTS.values()):
        yield html, sentence(1), {"redirects": tuple(redirects)}
    for text, actual, header, meta in charsets.DECLARED:
        body, content_type = charsets.encoded(text, actual, header, meta)
        yield body, text, short | {"content_type": content_type}
    for status in (202, 204, 206, 403, 404, 500):
        yield f"<p>{A}", A, short | {"status": status}
    for content_type in ("text/plain", "text/markdown", "application/json"):
        yield (
            f"The *lighthouse* keeper rowed\nout to the [reef](/reef) every morning. {B}",
            A,
            short | {"content_type": content_type},
        )


def digest(value):
    return sha256(ascii(value).encode()).hexdigest()[:10]


def findings_now():
    """For a digest of each case: its finding, and a digest of the page's text."""
    findings = {}
    for body, quote, options in cases():
        page = read(body, **options)
        found = judged(page, quote)
        fields = found.verdict, found.outcome, found.rule, found.match_fraction, found.artefact
        findings[digest((options.get("url", body), quote, options))] = "\t".join(
            map(str, (*fields, digest(page.visible.text)))
        )
    return findings


def load(path):
    version, *lines = path.read_text(encoding="utf-8").splitlines()
    return int(version.removeprefix("version ")), dict(line.split("\t", 1) for line in lines)


def renew(path, version, findings):
    old_version, old = load(path)
    changed = [f"{old[case]} -> {finding}" for case, finding in findings.items() if old.get(case, finding) != finding]
    if changed and version <= old_version:
        sys.exit("\n".join(["These findings changed. Raise JUDGE_VERSION in tasks/checks/version.py first.", *changed]))
    lines = [f"version {version}", *map("\t".join, findings.items())]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def test_findings_are_those_recorded_for_this_version():
    version, recorded = load(GOLDEN)
    assert findings_now() == recorded, "Run `make golden`."
    assert version == JUDGE_VERSION, "Run `make golden`."


def test_a_changed_finding_is_recorded_only_with_a_new_version(tmp_path):
    path = tmp_path / "golden.tsv"
    path.write_text("version 1\na\ton_page\n")
    renew(path, 1, {"a": "on_page", "new case": "refused"})
    with pytest.raises(SystemExit, match="on_page -> not_on_page"):
        renew(path, 1, {"a": "not_on_page"})
    assert load(path) == (1, {"a": "on_page", "new case": "refused"})
    renew(path, 2, {"a": "not_on_page"})
    assert load(path) == (2, {"a": "not_on_page"})


if __name__ == "__main__":
    renew(GOLDEN, JUDGE_VERSION, findings_now())
