import json

import pytest

from citewatch.tasks.ingest.answers import AnswerText, read_answer
from tests.support.logs import CLAIM, OTHER_QUOTE, QUOTE, A, B, C, pairs, read

Q, R = f'"{QUOTE}"', f"“{OTHER_QUOTE}”"
SOURCES = f"\n\nSources:\n[1] {A} - Tides\n[2] {B}"
FIRST, SECOND = (A, QUOTE), (B, OTHER_QUOTE)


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
        (f"> {CLAIM} [1]{SOURCES}", []),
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
    assert read_answer(AnswerText(answer))[1] == expected


@pytest.mark.parametrize("wrapping", ["{}", "```json\n{}\n```"])
def test_answer_written_as_json_gives_only_its_quote_fields_and_quotations(wrapping):
    findings = [{"claim": CLAIM, "url": C}, {"claim": CLAIM, "quote": QUOTE, "source": A}]
    answer = json.dumps({"summary": f"It says {R} ({B}).", "findings": findings}, indent=1)
    assert read_answer(AnswerText(wrapping.format(answer))) == ([B, C, A], [FIRST, SECOND])


def test_answer_file_may_show_data_as_code(tmp_path):
    data = json.dumps({"a": "b", "c": "d"})
    assert pairs(read(tmp_path, f"{Q} ({A}) `{data}`\n\n```json\n{data}\n```\n\nSo.\n\nDone.\n")) == [FIRST]


def test_links_leave_out_images_and_punctuation():
    assert read_answer(AnswerText(f"![chart](https://x.example/a.png) See **{A}**, <{B}> and ({C})."))[0] == [A, B, C]


def test_answer_file_gives_quotations_and_the_links_that_have_none(tmp_path):
    assert pairs(read(tmp_path, f"# Tides, links, sources\n\n{Q} [1]. {CLAIM} [2].{SOURCES}")) == [FIRST, (B, None)]


def test_table_of_answers_needs_no_flag(tmp_path):
    assert pairs(read(tmp_path, f"question\tanswer\nWhat is at {C}?\tIt says {Q} ({A}).\n")) == [FIRST]
