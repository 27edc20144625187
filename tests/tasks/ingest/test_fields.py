import json

import pytest

from citewatch.schemas.errors import BadInputError
from citewatch.tasks.ingest.cleaning import clean_url
from tests.support.logs import CLAIM, OTHER_QUOTE, QUOTE, A, B, C, hints, json_lines, pairs, read, rejects, rows

BOTH = [(A, QUOTE), (B, OTHER_QUOTE)]
ITEMS = [{"url": A, "quote": QUOTE}, {"url": B, "quote": OTHER_QUOTE}]
ODD_ITEMS = [{"doc": {"at": A}, "text": QUOTE}, {"doc": {"at": B}, "text": OTHER_QUOTE}]


@pytest.mark.parametrize(
    ("record", "settings", "expected"),
    [
        ({"Source URL": A, "citedText": QUOTE, "url": "/v1/ask"}, {}, BOTH[:1]),
        ({"source": A, "excerpt": QUOTE}, {}, BOTH[:1]),
        ({"source": {"url": A}, "quote": QUOTE}, {}, BOTH[:1]),
        ({"link": A, "text": CLAIM, "content": f"{CLAIM} {C}"}, {}, [(A, None)]),
        ({"url": A, "role": "developer", "items": [], "references": "", "links": {"self": C}}, {}, [(A, None)]),
        ({"url": C, "quotes": ITEMS}, {}, BOTH),
        ({"answer": A, "results": [{"url": C, "snippet": CLAIM}]}, {}, [(A, None)]),
        ({"url": "not a url", "quote": QUOTE}, {}, [("not a url", QUOTE)]),
        ({"answer": f"{CLAIM} {C}", "citations": ITEMS}, {}, BOTH),
        ({"response": {"sources": ITEMS}, "user": {"url": C}, "client": {"url": C}}, {}, BOTH),
        ({"role": "assistant", "content": CLAIM, "citations": ITEMS}, {}, BOTH),
        ({"messages": [{"role": "user", "content": C}, {"role": "assistant", "content": A}]}, {}, [(A, None)]),
        ({"citations": repr(ITEMS), "search_results": [{"url": C, "snippet": CLAIM}]}, {}, BOTH),
        ({"citations": {"1": ITEMS[0], "2": ITEMS[1]}}, {}, BOTH),
        ({"sources": f"{A}; {B}"}, {}, [(A, None), (B, None)]),
        ({"url": [A, B], "quote": [QUOTE, OTHER_QUOTE]}, {}, BOTH),
        ({"urls": [A, B], "quotes": [QUOTE, OTHER_QUOTE]}, {}, BOTH),
        ({"url": A, "quotes": [QUOTE, OTHER_QUOTE]}, {}, [(A, QUOTE), (A, OTHER_QUOTE)]),
        ({"src": A, "text": QUOTE, "url": C}, {"url_field": "src", "quote_field": "TEXT"}, BOTH[:1]),
        ({"citations": [{"url": A, "text": QUOTE}]}, {"quote_field": "text"}, BOTH[:1]),
        ({"hits": [{"url": A, "text": QUOTE}]}, {"quote_field": "hits.text"}, BOTH[:1]),
        ({"a": {"b": ODD_ITEMS}}, {"url_field": "a.b[].doc.at", "quote_field": "$.a.b[*].text"}, BOTH),
        ({"b": ODD_ITEMS}, {"url_field": "b[1].doc.at", "quote_field": "b.1.text"}, BOTH[1:]),
        (
            {"b": [ODD_ITEMS[0], {"doc": {"at": B}}]},
            {"url_field": "b.doc.at", "quote_field": "b.text"},
            [BOTH[0], (B, None)],
        ),
        ({"page.at": A, "q": [{"t": QUOTE}]}, {"url_field": "page.at", "quote_field": "q[].t"}, BOTH[:1]),
        ({"out": {"md": f'"{QUOTE}" {A}'}}, {"answer_field": "out.md"}, BOTH[:1]),
    ],
)
def test_citations_are_found_by_usual_or_given_names(tmp_path, record, settings, expected):
    items = read(tmp_path, json_lines(record), **settings)
    assert (pairs(items), rejects(items)) == (expected, [])


@pytest.mark.parametrize(
    ("record", "settings"),
    [
        ({"created_at": "2026-03-14", "citations": [{"url": A, "title": "T", "date": "2001-01-01"}]}, {}),
        ({"timestamp": "2001-01-01", "citations": [{"url": A, "timestamp": "2026-03-14"}]}, {}),
        ({"url": A, "Date": "14/03/2026", "Time": "09:30"}, {}),
        ({"items": [{"url": A}], "timestamp": "2026-03-14"}, {}),
        ({"url": A, "time": 0.95, "date": "2026-03-14"}, {}),
        ({"url": A, "timestamp": "2001-01-01", "meta": {"at": "2026-03-14"}}, {"time_field": "meta.at"}),
        ({"c": [{"u": A, "at": "2026-03-14"}]}, {"url_field": "c.u", "time_field": "c.at"}),
    ],
)
def test_time_is_that_of_the_citation(tmp_path, record, settings):
    [row] = rows(read(tmp_path, json_lines(record), **settings))
    assert str(row.cited_at.date()) == "2026-03-14"


def test_only_allowed_labels_and_the_ref_are_kept(tmp_path):
    record = {"url": A, "snippet": QUOTE, "Model": " m ", "opened": "Yes", "plan": 2, "user_id": "u", "trace_id": "t"}
    [row] = rows(read(tmp_path, json_lines(record), labels="plan"))
    assert (row.kind, row.ref, row.labels) == ("snippet", "t", {"model": "m", "opened": "true", "plan": "2"})


def test_text_column_is_no_quote_but_gets_a_hint(tmp_path):
    assert "--quote-field" in hints(read(tmp_path, f"url,text\n{A},{CLAIM}\n"))


@pytest.mark.parametrize("setting", ["quote_field", "time_field"])
def test_misspelled_field_is_refused(tmp_path, setting):
    with pytest.raises(BadInputError, match=r"no row has the field qoute \(saw: url, text\)"):
        read(tmp_path, f"url,text\n{A},{QUOTE}\n", **{setting: "qoute"})


@pytest.mark.parametrize(
    ("logged", "expected"),
    [
        (" https://me:secret@a.example/x ", "https://a.example/x"),
        ("https://token@a.example", "https://a.example"),
        ("https://me:se@cret@a.example/", "https://a.example/"),
        ("https://me:se/cr#et@a.example/", "https://a.example/"),
        ("me:secret@a.example/x", "a.example/x"),
        ("https://old.example/2020/https://me:secret@a.example/", "https://old.example/2020/https://a.example/"),
        *(
            (url, url)
            for url in ("https://a.example/@me", "http://a.example:80/@me", "http://[::1]:80/?to=me@a.example")
        ),
    ],
)
def test_url_loses_its_password_and_nothing_else(logged, expected):
    assert clean_url(logged) == expected


@pytest.mark.parametrize(
    ("records", "is_shared"),
    [
        ([{"url": url, "claim": CLAIM, "ref": "r1"} for url in (A, B)], True),
        ([{"url": url, "claim": CLAIM, "ref": url} for url in (A, B)], False),
        ([{"url": url, "claim": CLAIM, "ref": "r1", "ts": f"2026-03-0{day}"} for day, url in ((1, A), (2, B))], False),
        ([{"url": url, "claims": json.dumps([CLAIM])} for url in (A, B)], False),
        ([{"claim": CLAIM, "sources": [A, {"url": B, "quote": QUOTE}]}], True),
        ([{"answer": f"So. {CLAIM} [1][2]", "sources": [A, B]}], True),
    ],
)
def test_claims_are_kept_on_request_and_shared_within_one_answer(tmp_path, records, is_shared):
    assert [row.claims for row in rows(read(tmp_path, json_lines(*records)))] == [(), ()]
    [first], [second] = (row.claims for row in rows(read(tmp_path, json_lines(*records), claims=True)))
    assert (first.text, second.text, first.claim_id == second.claim_id) == (CLAIM, CLAIM, is_shared)


@pytest.mark.parametrize(
    ("record", "field", "expected"),
    [
        ({"url": A, "quote": QUOTE, "Body Text": OTHER_QUOTE}, "body_text", (A, QUOTE, OTHER_QUOTE)),
        ({"doc_id": "kb-7", "quote": QUOTE, "chunks": ["One", "Two"]}, "chunks", ("kb-7", QUOTE, "One\n\nTwo")),
        ({"url": A, "passage": OTHER_QUOTE}, "passage", (A, None, OTHER_QUOTE)),
        ({"url": A, "quote": QUOTE, "doc": {"text": OTHER_QUOTE}}, "doc.text", (A, QUOTE, OTHER_QUOTE)),
        ({"text": CLAIM, "sources": [{"url": A, "text": OTHER_QUOTE}]}, "sources[].text", (A, None, OTHER_QUOTE)),
    ],
)
def test_row_may_hold_its_document_which_is_never_its_quote(tmp_path, record, field, expected):
    [row] = rows(read(tmp_path, json_lines(record), document_field=field))
    assert (row.url, row.quote, row.document) == expected
