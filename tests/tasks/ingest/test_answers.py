import json

import pytest

from citewatch.tasks.ingest.answers import read_answer
from citewatch.tasks.ingest.answers.text import AnswerText
from tests.support.logs import CLAIM, OTHER_QUOTE, QUOTE, A, B, C, pairs, read, rows

Q, R = f'"{QUOTE}"', f"“{OTHER_QUOTE}”"
SOURCES = f"\n\nSources:\n[1] {A} - Tides\n[2] {B}"
FIRST, SECOND = (A, QUOTE), (B, OTHER_QUOTE)
QUESTION = "Why does the tide rise twice a day along the coast?"


def reading(answer):
    return read_answer(AnswerText.of(answer), {}, with_claims=True)


def quotations(answer):
    return [(each.url, each.words) for each in reading(answer).quotations]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (f"It says {Q} ([a]({A})).", [FIRST]),
        (f"It says {Q} ({A}).", [FIRST]),
        (f'It says {Q} <a href="{A}">here</a>.', [FIRST]),
        (f'{Q} [wiki]({C} "A title")', [(C, QUOTE)]),
        (f"[{Q}]({A})", [FIRST]),
        (f"{Q} [[1]]({A})", [FIRST]),
        (f"{Q} [Source: {A}]", [FIRST]),
        (f"According to [the guide]({A}), {Q}. Others [differ]({B}).", [FIRST]),
        (f"[One]({A}) says {Q}, and [another]({B}) says {R}.", [FIRST, SECOND]),
        (f"{Q} [1], while others say {R} in turn [2].{SOURCES}", [FIRST, SECOND]),
        (f'He said "{QUOTE}." More follows. And more. [1]{SOURCES}', [(A, f"{QUOTE}.")]),
        (f"{CLAIM}. [2] He said {Q}. More follows. [1]{SOURCES}", [FIRST]),
        (f"{Q}[1][2] {R} [2, 1]{SOURCES}", [FIRST, SECOND]),
        (f"{Q} [7] and so on [1].{SOURCES}", []),
        (f"{Q}[^a] and {R}[^2]\n\n[^a]: Tides, {A}.\n[^2]: [Moon]({B})", [FIRST, SECOND]),
        (f"{Q} [guide][g]\n\n[g]: {A}", [FIRST]),
        (f"{Q} [1]\n\n## References\n1. {R} {A}", [FIRST]),
        (f"{Q} [1]\n\n[1] Tides\n    {A}", [FIRST]),
        (f"1. {Q} ({A})\n2. {R} ({B})", [FIRST, SECOND]),
        (f"{Q} [1]{SOURCES}\n\n# Next\n1. Visit {C}", [FIRST]),
        (f"- {Q}\n- {CLAIM} [2]{SOURCES}", []),
        (f"{Q}\n\n{CLAIM} [2]{SOURCES}", []),
        (f"[The guide]({A}) says:\n\n> {Q}\n\n{CLAIM} [x]({B})", [FIRST]),
        (f'> "The tide rises twice a day\n> along most of the coast"\n>\n> — [Guide]({A})', [FIRST]),
        (f"> {QUOTE} [1]{SOURCES}", [FIRST]),
        (f"So.\n> *{QUOTE}* ([Guide]({A}))\nThen more. [2]{SOURCES}", [FIRST]),
        (f"> The tide rises twice a day\n> along most of the coast\n> — Ann Lee, [Guide]({A})", [FIRST]),
        (f"> {QUOTE}. — Ann Lee [1]{SOURCES}", [(A, f"{QUOTE}.")]),
        (f"The guide [1] says:\n\n> {QUOTE}{SOURCES}", [FIRST]),
        (f"> {QUOTE}\n\nSource: [Guide]({A})", [FIRST]),
        (f"> {QUOTE}\n\n{CLAIM} [1]{SOURCES}", []),
        (f"> **Note:** {CLAIM} [1]{SOURCES}", []),
        (f'You asked "{QUESTION}" It is the moon [1].{SOURCES}', []),
        (f'You asked "{QUESTION}" [1]{SOURCES}', []),
        (f'You said "{CLAIM}", and that is so [1].{SOURCES}', []),
        (f'So "{QUESTION}" comes down to the moon [1].{SOURCES}', []),
        (f'The question is "{QUESTION}" [1]{SOURCES}', []),
        (f'Lee asks, "{QUESTION}" [1]{SOURCES}', [(A, QUESTION)]),
        (f"<think>{Q} [2]</think>{Q} [1]{SOURCES}", [FIRST]),
        (f'The so-called "king tide" is real. {CLAIM}. It is "big" [1]{SOURCES}', []),
        (f'A 14" screen for use at home and by the sea, or an 8" one [1]{SOURCES}', []),
        (f'An "open mark that nothing closes for quite a long while, then {Q} [1]{SOURCES}', [FIRST]),
        (f"```python\nprint({Q})  # {A}\n```\nRun `echo {Q}` [1]{SOURCES}", []),
        (f"„{QUOTE}“ [1] « {OTHER_QUOTE} » [2]{SOURCES}", [FIRST, SECOND]),
        (f"‘{QUOTE}’ [1], and the tide’s own ways aren’t known to any of the sailors’ wives [2]{SOURCES}", [FIRST]),
        (
            f"他说：“潮水每天两次涨落沿着大部分的海岸线发生”【1】。{SOURCES}",
            [(A, "潮水每天两次涨落沿着大部分的海岸线发生")],
        ),
        (f'"The tide rises [twice]({B}) a day along most of the coast" [1]{SOURCES}', [FIRST]),
        (f'It returned {{"claim": "{CLAIM}", "url": "{A}"}}', []),
        (f'Result(claim="{CLAIM}", url={A})', []),
        (f'<span class="said">{Q}</span> [1]{SOURCES}', [FIRST]),
    ],
)
def test_quotation_is_tied_to_its_own_source(answer, expected):
    assert quotations(answer) == expected


@pytest.mark.parametrize("wrapping", ["{}", "```json\n{}\n```"])
def test_answer_written_as_json_gives_only_its_quote_fields_and_quotations(wrapping):
    findings = [{"claim": CLAIM, "url": C}, {"claim": CLAIM, "quote": QUOTE, "source": A}]
    answer = json.dumps({"summary": f"It says {R} ({B}).", "findings": findings}, indent=1)
    found = reading(wrapping.format(answer))
    assert (found.urls, quotations(wrapping.format(answer))) == ([B, C, A], [FIRST, SECOND])
    assert found.claims[C, ""] == found.claims[FIRST] == [CLAIM]


def test_answer_file_may_show_data_as_code(tmp_path):
    data = json.dumps({"a": "b", "c": "d"})
    assert pairs(read(tmp_path, f"{Q} ({A}) `{data}`\n\n```json\n{data}\n```\n\nSo.\n\nDone.\n")) == [FIRST]


def test_links_leave_out_images_and_punctuation():
    assert reading(f"![chart](https://x.example/a.png) See **{A}**, <{B}> and ({C}).").urls == [A, B, C]


def test_answer_file_gives_quotations_and_the_links_that_have_none(tmp_path):
    assert pairs(read(tmp_path, f"# Tides, links, sources\n\n{Q} [1]. {CLAIM} [2].{SOURCES}")) == [FIRST, (B, None)]


def test_table_of_answers_needs_no_flag(tmp_path):
    assert pairs(read(tmp_path, f"question\tanswer\nWhat is at {C}?\tIt says {Q} ({A}).\n")) == [FIRST]


@pytest.mark.parametrize(
    ("answer", "url", "alternatives", "is_guess"),
    [
        (f"{Q} [1]. {CLAIM} [2].", A, (), False),
        (f"{Q}[2][1][2]", B, (A,), False),
        (f"{Q} [1-3]", A, (B, C), False),
        (f"{Q} ([a]({A}), [b]({B}))", A, (B,), False),
        (f"{Q}, says Dr. Lee of the U.S. Navy [1], [2]. More [3].", A, (B,), False),
        (f"Both [1][2] say {Q}.", A, (B,), False),
        (f'"{QUOTE}. It falls too." [Guide]({A})', A, (), False),
        (f"{CLAIM} [3]. He said {Q}. More follows [1]. And more [2].", A, (C, B), True),
        (f"He said {Q}. [Others]({B}) differ.", B, (), True),
    ],
)
def test_quotation_keeps_every_source_that_may_be_its_own(answer, url, alternatives, is_guess):
    [found] = reading(f"{answer}{SOURCES}\n[3] {C}").quotations
    assert (found.url, found.alternatives, found.tied_by_guess) == (url, alternatives, is_guess)


def test_alternatives_stay_bare_links(tmp_path):
    found = rows(read(tmp_path, f"{Q} [1][2]. Also {R} [2].{SOURCES}"))
    assert [(row.url, row.quote, row.alternatives) for row in found] == [(*FIRST, (B,)), (*SECOND, ()), (B, None, ())]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("It is **low**. It rises.[1] It falls [2].", {A: ["It rises."], B: ["It falls."]}),
        ("It rises [1], then falls [2].", {A: ["It rises, then falls."], B: ["It rises, then falls."]}),
        ("It rises [1]. It falls [1].", {A: ["It rises.", "It falls."]}),
        (f"- It rose 1.5 m, e.g. in St. Malo. ([a.example]({A}))", {A: ["It rose 1.5 m, e.g. in St. Malo."]}),
        (f"It was 69°F. It rose. [Tide tables]({A})", {A: ["It rose."]}),
        (f"See the [tide tables]({A}) for times.", {A: ["See the tide tables for times."]}),
        (f"It rises.\n\nSource: Tide tables, {A}", {A: ["It rises."]}),
        (f"It rises.\n\n**Sources**\n- [Tides]({A}) has more", {}),
        ("潮水上涨。【1】潮水退去。【2】", {A: ["潮水上涨。"], B: ["潮水退去。"]}),
    ],
)
def test_claim_is_the_sentence_that_carries_the_citation(answer, expected):
    assert {target.url: claims for target, claims in reading(answer + SOURCES).claims.items()} == expected
