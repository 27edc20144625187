import csv

import pytest
from click.testing import CliRunner

import citewatch
from citewatch.cli.review import review
from tests.support.monitoring import cited, published
from tests.support.published import FORMULA, SECOND_NIGHT, add_night, id_of
from tests.support.stores import query

FAILURE = id_of(SECOND_NIGHT[5])


@pytest.fixture
def where(store):
    add_night(store, SECOND_NIGHT)
    return {"store": store.folder.location}


def answers(store):
    return query(store, "SELECT verdict, is_right, why, reviewer FROM reviews ORDER BY reviewed_at, is_right")


def test_the_draw_is_seeded_and_has_every_verdict_with_failures_first(store):
    published(store, cited(verbatim=200, missing=30, http_403=30, too_short=30))

    def drawn(**choices):
        return citewatch.review(store=store.folder.location, **choices)

    verdicts = [judgement.verdict for judgement in drawn()]
    assert verdicts == ["not_on_page"] * 10 + ["on_page"] * 5 + ["unreadable"] * 4 + ["refused"]
    assert drawn(seed=1) == drawn(seed=1) != drawn(seed=2)
    assert len(drawn(count=250)) == 250
    assert {judgement.verdict for judgement in drawn(verdict="on_page")} == {"on_page"}


def test_a_reviewed_judgement_is_not_drawn_again(where):
    before = citewatch.review(**where)
    citewatch.record_reviews([citewatch.Review(FAILURE, True)], **where)
    assert citewatch.review(**where) == [judgement for judgement in before if judgement.citation_id != FAILURE]


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("windows-1252", ";"), ("utf-16", "\t")])
def test_a_worksheet_comes_back_from_any_spreadsheet(store, where, tmp_path, encoding, delimiter):
    sheet = tmp_path / "sheet.csv"
    citewatch.review(out=sheet, **where)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert any(f"'{FORMULA}" in row for row in rows)
    rows[1][:2], rows[2][:2] = ["Right", ""], ["wrong", "It’s in an image"]
    with sheet.open("w", encoding=encoding, errors="replace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)

    assert citewatch.record_reviews(sheet, reviewer="qa", **where) == 2
    assert answers(store) == [("not_on_page", False, "It’s in an image", "qa"), ("not_on_page", True, None, "qa")]
    commits = store.snapshot().number
    assert citewatch.record_reviews(sheet, **where) == 0
    assert store.snapshot().number == commits
    with pytest.raises(citewatch.BadInputError, match="may hold answers"):
        citewatch.review(out=sheet, **where)


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        ("id,review", f"{FAILURE},right", "line 1: no column is named citation_id"),
        ("citation_id,review", f"{FAILURE},maybe", "line 3: `review` is 'maybe'"),
        ("citation_id,review", f"{FAILURE},wrong", "line 3: .* needs a reason"),
        ("citation_id,review", "abc,right", "line 3: the store has no judgement"),
        ("citation_id,review,judged_by", f"{FAILURE},right,judge 0", "line 3: the citation has been judged again"),
    ],
)
def test_a_bad_worksheet_names_its_line_and_records_nothing(store, where, tmp_path, header, row, message):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(f"{header}\n{id_of(SECOND_NIGHT[0])},right\n{row}\n")
    with pytest.raises(citewatch.BadInputError, match=f"sheet.csv, {message}"):
        citewatch.record_reviews(sheet, **where)
    assert answers(store) == []


@pytest.mark.parametrize("ending", ["q\nr\n", "", "w\n"], ids=["quit", "end of input", "no reason"])
def test_answers_at_the_terminal_are_kept_however_it_ends(store, where, ending):
    typed = f"r\nwhat?\ns\nwrong\n\nIt is a translation.\n{ending}"
    result = CliRunner().invoke(review, ["--store", where["store"]], input=typed)
    assert "4 of 13\nnot_on_page/" in result.output
    assert "Recorded 2 new reviews." in result.output
    assert answers(store) == [("not_on_page", True, None, None), ("not_on_page", False, "It is a translation.", None)]
