import json
from collections import Counter
from datetime import date
from random import Random

from citewatch.demo.audit import fetch_settings, generate_audit
from citewatch.demo.stories import verbatim_quote, write_story
from citewatch.schemas.settings import ReadSettings
from citewatch.tasks.checks.quote.judge import QuotedPage, judge_pages
from citewatch.tasks.read.page import read_page
from citewatch.tasks.sites import site_of
from tests.support.fetching import fetch_many

DAY = date(2026, 3, 1)


def test_the_log_has_633_citations_on_310_sites_aged_1_to_22_days(tmp_path):
    generate_audit(DAY).write_log(tmp_path / "log.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "log.jsonl").read_text(encoding="utf-8").splitlines()]
    assert len(rows) == len({row["url"] for row in rows}) == 633
    assert len({site_of(row["url"]) for row in rows}) == 310
    assert {(DAY - date.fromisoformat(row["timestamp"][:10])).days for row in rows} == set(range(1, 23))
    assert {tuple(row) for row in rows} == {("quote", "url", "timestamp", "model", "provider", "opened", "ref")}


def test_the_seed_decides_everything():
    first, again, other = ([one.log_row for one in generate_audit(DAY, seed).citations] for seed in (0, 0, 1))
    assert first == again != other


def test_fetching_and_judging_give_the_audits_table(web):
    audit = generate_audit(DAY)
    audit.serve(web)
    quicker = fetch_settings(web).model_copy(update={"timeout_s": 2.5, "total_timeout_s": 2.5, "retries": 0})
    replies = {reply.url: reply for reply in fetch_many(quicker, [one.url for one in audit.citations])}
    cases = [QuotedPage(one.url, read_page(replies[one.url], ReadSettings()), [one.quote]) for one in audit.citations]
    findings = [finding for (finding,) in judge_pages(cases)]

    outcomes = Counter(str(finding.outcome) for finding in findings)
    assert sum(outcomes.pop(f"http_{status}") for status in (401, 402, 404, 406, 410)) == 16
    assert sum(outcomes.pop(reason) for reason in ("network", "too_little_text", "paywall")) == 10
    assert outcomes == {
        "verbatim": 463,
        "split": 17,
        "mostly_missing": 30,
        "missing": 3,
        "http_403": 50,
        "pdf_without_text": 21,
        "http_429": 12,
        "timeout": 11,
    }
    assert [finding.verdict for finding in findings if finding.artefact] == ["not_on_page"] * 8
    assert [finding.outcome for finding in findings] == [one.intended for one in audit.citations]

    by_age = [[], [], []]
    for one, finding in zip(audit.citations, findings, strict=True):
        if finding.verdict != "unreadable":
            by_age[min(((DAY - one.cited_at.date()).days - 1) // 7, 2)].append(finding.outcome == "verbatim")
    assert [round(100 * sum(found) / len(found), 1) for found in by_age] == [90.5, 91.0, 87.4]


def test_a_rewritten_story_loses_the_quoted_sentences_only():
    chance = Random(1)
    story = write_story(chance, "de")
    quote = verbatim_quote(story, chance)
    lost = set(story.sentences) - set(story.rewritten(quote, chance).sentences)
    assert " ".join(str(sentence) for sentence in story.sentences if sentence in lost) == quote
