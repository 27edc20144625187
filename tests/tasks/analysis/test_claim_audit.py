import csv
import shutil
from datetime import timedelta

import pytest
from click.testing import CliRunner

import citewatch
from citewatch.cli import cli
from citewatch.schemas.claim_reviews import ClaimReview
from citewatch.schemas.claim_wording import claim_lines
from citewatch.tasks.analysis.claims import summarise_claims
from citewatch.warehouse.store import Store
from tests.support.claims import claim_night, claim_row, claim_rows
from tests.support.pages import INVENTED, TRUE
from tests.support.stores import DAY, query

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("reader_here")]  # each test builds several nights

LATER = DAY + timedelta(10)


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """60 claims of one day can be rated and 2 cannot. Ten days later there are 3 more."""
    store = Store(tmp_path_factory.mktemp("claims"))
    half_read = [claim_row(url, TRUE, claim_id="both") for url in ("http://site0.test/", "http://blocked.test/")]
    claim_night(store, [*claim_rows(45, 15), *half_read, claim_row("http://blocked.test/2", TRUE)])
    claim_night(store, [*claim_rows(2, 0, LATER), claim_row("http://a.test/", f"=\x1b[2J{INVENTED}", LATER)], LATER)
    return store.folder.root


@pytest.fixture
def store(judged, tmp_path):
    return Store(shutil.copytree(judged, tmp_path / "store"))


def draw(store, **options):
    return citewatch.review_claims(**{"last_day": DAY} | options, store=store.folder.location)


def answer(store, claims):
    answers = [each.answered("supported" if each.claim == TRUE else "unsupported") for each in claims]
    (rate,) = citewatch.record_claim_reviews(answers, store=store.folder.location).rates
    return rate


def review(store, *arguments, typed=""):
    """What the command prints, and its error."""
    done = CliRunner().invoke(cli, ["review", "--store", store.folder.location, *map(str, arguments)], input=typed)
    return done.output + (str(done.exception) if isinstance(done.exception, citewatch.BadInputError) else "")


def test_claims_with_an_unread_page_are_in_neither_figure(store):
    figures = summarise_claims(store, {1})
    claims, share = figures["claims"], figures["claims"].needs_review_share
    assert (claims.claims, share.count, share.of) == (62, 15, 60)
    assert claims.not_judged == {"other_page_unreadable": 1, "unreadable": 1}
    assert next(claim_lines(claims, figures["unsupported_rate"])).startswith("Unsupported rate: no data.")
    assert len(draw(store, count=100)) == 60


def test_the_seed_decides_the_draw_and_an_answered_claim_is_not_asked_again(store):
    first = draw(store, count=10)
    assert first == draw(store, count=10) != draw(store, count=10, seed=1)
    answer(store, first[:4])
    assert draw(store, count=6) == draw(store, count=6, last_day=None) == first[4:]


def test_there_is_a_rate_from_30_reviews_on_and_only_for_their_period(store):
    claims = draw(store, count=31)
    citewatch.record_claim_reviews([claims[0].answered("unsure")], store=store.folder.location)
    assert answer(store, claims[1:30]).share is None
    rate = answer(store, claims[30:])
    assert (rate.reviews, rate.unsure, rate.claims, rate.first_day, rate.last_day) == (30, 1, 60, DAY, DAY)
    assert rate.low < 0.25 < rate.high
    assert citewatch.summary(last_day=DAY + timedelta(1), store=store.folder.location).unsupported_rate == rate
    for other in ({2}, (DAY, LATER)):
        figures = summarise_claims(store, other)
        assert (figures["unsupported_rate"].share, figures["claims"].last_reviewed) == (None, rate)
    assert draw(store, last_day=None)[0].period == (LATER, LATER)


def test_claims_that_were_picked_out_count_only_once_those_before_are_answered(store):
    claims = draw(store, count=60)
    picked = answer(store, [each for each in claims if each.claim == TRUE])
    assert (picked.share, picked.reviews + picked.waiting) == (None, 45)
    assert answer(store, draw(store, count=60)).share == 0.25


def test_claims_that_come_after_the_draw_are_not_covered(store):
    before = answer(store, draw(store, count=30))
    claim_night(store, claim_rows(0, 20, path="late"))
    after = summarise_claims(store, (DAY, DAY))["unsupported_rate"]
    assert (after.share, after.claims, after.later_claims) == (pytest.approx(before.share), 60, 20)


def test_claim_that_was_not_drawn_cannot_be_answered(store):
    (drawn,) = draw(store, count=1)
    with pytest.raises(citewatch.BadInputError, match="was not drawn from 2026-08-01 to 2026-08-11"):
        answers = [drawn.answered("supported"), ClaimReview(drawn.claim_id, (DAY, LATER), "supported")]
        citewatch.record_claim_reviews(answers, store=store.folder.location)
    assert query(store, "FROM claim_reviews") == []


def test_terminal_shows_claim_passage_and_page_and_keeps_each_answer(store):
    output = review(store, "--claims", typed="p\nmaybe\ny\nNo\nu\n")
    shown = ("3 claims of 2026-08-11", f"passage  {TRUE}", "http://a.test/", "Claim: ", "Recorded 3", "no data")
    assert [words for words in shown if words not in output] == []
    assert "\x1b" not in output
    answers = "SELECT answer FROM claim_reviews ORDER BY reviewed_at"
    assert query(store, answers) == [("supported",), ("unsupported",), ("unsure",)]


def test_worksheet_is_read_back_as_a_spreadsheet_saves_it(store, tmp_path):
    sheet = tmp_path / "sheet.csv"
    review(store, "--claims", "--last-day", DAY, "--count", 30, "--out", sheet)
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())

    def saved(last_answer):
        with sheet.open("w", encoding="utf-16", newline="") as file:
            filled = [["Supported ", *row[1:]] for row in rows[:-1]]
            csv.writer(file, delimiter="\t").writerows([header, *filled, [last_answer, *rows[-1][1:]]])
        return review(store, "--claims", "--from", sheet)

    assert "sheet.csv, line 31: `review` is 'right'" in saved("right")
    assert (
        "Recorded 30 new reviews.\nUnsupported rate: 0.0% of the 60 claims of 2026-08-01 (95% interval 0.0% to 14.1%"
        in saved("y")
    )
    assert "Recorded 0 new" in saved("yes")
    assert "review --claims --from" in review(store, "--from", sheet)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--claims --verdict on_page", "--verdict cannot go with --claims"),
        ("--first-day 2026-08-01", "--first-day needs --claims"),
        ("--claims --count 0", "Ask for 1 or more"),
        ("--claims --first-day 2026-09-01", "No claim of these days"),
    ],
)
def test_bad_options_are_named(store, arguments, cause):
    assert cause in review(store, *arguments.split())
